from pathlib import Path

import pytest

from crossfoot.core import InputError
from crossfoot.runner import Settings, load_settings


def env_file(text, name="settings.env"):
    Path(name).write_bytes(text.encode())
    return Path(name)


def test_arguments_win_over_exports_which_win_over_the_file():
    file = env_file("BASELINE=file\nCANDIDATE=file\nOLLAMA_HOST=file\n")
    settings = load_settings(
        {"BASELINE": "export", "CANDIDATE": "export"}, assignments=["BASELINE=a=b"], env_file=file
    )
    assert (settings.baseline, settings.candidate, settings.ollama_host) == (
        "a=b",
        "export",
        "file",
    )


def test_a_file_is_parsed_and_never_executed():
    file = env_file(
        "\ufeff# note\r\nexport baseline = 'a b' # why\r\nOTHER=$(touch ran)\r\nif true; then\r\n"
        'CANDIDATE="$(touch ran)${HOME}"\r\n'
    )
    assert load_settings({}, env_file=file) == Settings(
        baseline="a b", candidate="$(touch ran)${HOME}"
    )
    assert not Path("ran").exists()


@pytest.mark.parametrize("line", ["BASELINE: a", "set BASELINE=a", 'BASELINE="a'])
def test_a_broken_line_of_ours_is_named(line):
    with pytest.raises(InputError, match="line 3: write it as BASELINE=value"):
        load_settings({}, env_file=env_file(f"A=1\n\n{line}\n"))


def test_only_a_named_file_must_exist():
    assert load_settings({}, default_env_file=Path("absent")) == Settings()
    with pytest.raises(InputError, match="absent"):
        load_settings({"EVAL_ENV_FILE": "absent"}, default_env_file=env_file("BASELINE=a"))


def test_a_path_may_hold_a_space():
    settings = load_settings({}, assignments=["RECEIPT_ROOT=/some", "path", "BASELINE=a"])
    assert (settings.receipt_root, settings.baseline) == ("/some path", "a")


def test_secrets_are_in_no_message():
    assert "hunter2" not in repr(load_settings({"DATABASE_URL": "postgresql://a:hunter2@b"}))
    with pytest.raises(InputError, match="DATABSE_URL") as raised:
        load_settings({}, assignments=["DATABSE_URL=hunter2"])
    assert "hunter2" not in str(raised.value)
