import json


def test_spaces_around_a_runs_name_do_not_make_another_run(cli, tmp_path):
    study = tmp_path / "s.db"
    problem = {"id": "halve", "statement": "Halve it.", "signature": "stdio"}
    cli("import", study, "-", input=json.dumps(problem))
    cli("import", study, "-", "--run", "mini", input='{"problem": "halve", "language": "python", "code": "x = 1"}')
    result = cli("generate", study, "--run", " mini ", "--model", "m", "--batch", tmp_path / "requests.jsonl")
    assert "Run 'mini' was imported" in result.stderr
