"""Clients and tests that are generated from the OpenAPI document."""

import importlib
import os
import shutil
from pathlib import Path

from conftest import OPENAPI, ROOT, run

HERE = Path(__file__).parent


def test_python_client(url, tmp_path, monkeypatch):
    output = tmp_path / "treeline_client"
    run("openapi-python-client", "generate", "--path", OPENAPI, "--meta", "none", "--output-path", output)
    monkeypatch.syspath_prepend(tmp_path)
    client = importlib.import_module("treeline_client").Client(base_url=url)
    models = importlib.import_module("treeline_client.models")
    analyze = importlib.import_module("treeline_client.api.text.analyze").sync

    reply = analyze(client=client, body=models.AnalysisRequest(texts=["We left."], ids=["a"]))
    sentence = reply.documents[0].sentences[0]
    assert (reply.documents[0].id, sentence.constituents[0].label) == ("a", "S")
    assert [(word.lemma, word.head) for word in sentence.words] == [("we", 2), ("leave", 0), (".", 2)]
    assert analyze(client=client, body=models.AnalysisRequest(text="", model="xx")).code == "unknown_model"
    as_text = importlib.import_module("treeline_client.api.text.analyze_as").sync
    starts = {"conllu": "# newdoc", "brackets": "(ROOT", "tsv": "document", "sentences": "We left.", "svg": "<svg"}
    for form in models.Format:
        text = as_text(form, client=client, body=models.AnalysisRequest(text="We left.", ids=[7]))
        assert text.startswith(starts.get(form.value, "{"))
    listed = importlib.import_module("treeline_client.api.service.list_models").sync(client=client)
    assert "en" in [model.name for model in listed.models]


def test_typescript_types(url, tmp_path):
    tools = ROOT / "node_modules/.bin"
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    shutil.copy(HERE / "client.mts", tmp_path)
    run(tools / "openapi-typescript", OPENAPI, "--output", tmp_path / "treeline.d.mts")
    run(tools / "tsc", "--strict", "--module", "nodenext", "--target", "es2022", "client.mts", cwd=tmp_path)
    assert run("node", "client.mjs", url, cwd=tmp_path) == "we leave .\nunknown_model\n"


def test_schemathesis(url, tmp_path):
    config = HERE / "schemathesis.toml"
    command = ["schemathesis", "--config-file", config, "run", f"{url}/openapi.json", "--checks", "all"]
    report = run(*command, cwd=tmp_path, env={**os.environ, "SCHEMATHESIS_HOOKS": str(HERE / "schemathesis_hooks.py")})
    assert "passed" in report
