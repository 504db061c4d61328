from support.cli import ROOT, run_cli

DATASET = ROOT / "fixtures" / "offers" / "dataset.jsonl"


def test_a_working_setup_passes_without_inference(fake_ollama):
    arguments = "--model", "fake:1b", "--dataset", DATASET, "--fields", "phones"
    result = run_cli("extraction", "doctor", *arguments, OLLAMA_HOST=fake_ollama.host)
    assert (result.status, fake_ollama.chats) == (0, [])
    assert "teaching rows are eligible" in result.stdout


def test_every_problem_is_listed_with_its_remedy(fake_ollama):
    settings = {"OLLAMA_HOST": fake_ollama.host, "DATABASE_URL": "sqlite:///absent.sqlite"}
    result = run_cli("extraction", "doctor", "--model", "absent", **settings)
    assert result.status == 1
    assert "correct DATABASE_URL" in result.stdout
    assert "ollama pull" in result.stdout
