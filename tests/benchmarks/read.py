"""The time and memory of `crossfoot-extraction read` on each folder or file that is named."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    program = Path(sys.executable).with_name("crossfoot-extraction")
    for path in parser.parse_args().paths:
        started = time.perf_counter()
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([program, "read", path, "--json"], **options) as process:
            rows = json.load(process.stdout)
            used = os.wait4(process.pid, 0)[2]
        mebibytes = used.ru_maxrss / 1024 ** (2 if sys.platform == "darwin" else 1)
        print(
            f"{path}: {len(rows)} documents in {time.perf_counter() - started:.2f} s, "
            f"{used.ru_utime + used.ru_stime:.2f} s of processor time, "
            f"{mebibytes:.0f} MiB in the largest process"
        )


if __name__ == "__main__":
    main()
