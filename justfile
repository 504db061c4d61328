# Arguments reach each command as they were typed, and paths are relative to where you are.
set positional-arguments

root := quote(justfile_directory())
run := "uv run --no-compile-bytecode --project " + root

# List the recipes
default:
    @just --list --unsorted

# Compare models or profiles on receipt lines; with no arguments, replay the bundled example
[no-cd]
eval-receipts *args:
    @{{ run }} crossfoot-receipts eval "$@"

# Measure whether approved examples improve supplier extraction
[no-cd]
eval-extraction *args:
    @[ -n "${EVAL_ENV_FILE-}" ] || [ ! -f .env.dev ] || export EVAL_ENV_FILE=.env.dev; \
        case " $* " in *" --output"[\ =]*) ;; *) set -- --output .model-evals "$@" ;; esac; \
        exec {{ run }} crossfoot-extraction offers "$@"

# Score the invoice reader on fixtures, offline
[no-cd]
eval-invoices *args:
    @{{ run }} crossfoot-extraction invoices "$@"

# Write the sample documents
[no-cd]
samples *args:
    @{{ run }} crossfoot-extraction samples "$@"

# Run the tests
test *args:
    uv run pytest "$@"

# Run the transport's contract tests against the Ollama at OLLAMA_HOST
test-live *args:
    uv run pytest -m live "$@"

# Install every package by each supported route, and use it
test-install *args:
    uv run pytest -m install "$@"

# Check style, types and the import graph
lint:
    uv run ruff check
    uv run ruff format --check
    uv run mypy
    uv run lint-imports

# Lint, then test
check: lint test

# Regenerate the bundled receipts example with real OCR and the Ollama at OLLAMA_HOST
receipts-example:
    uv run python fixtures/make_receipts.py

# Run the benchmarks; `just bench --help` lists them
[no-cd]
bench *args:
    @{{ run }} python {{ root }}/tests/benchmarks "$@"

# Rewrite the command reference from the commands' own help
reference:
    uv run python tests/support/reference.py
