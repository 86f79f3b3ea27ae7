"""SmolLM2 behind `transformers serve` and llama-server, both started here on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
import requests

from holdsup.io.jsonl import read_jsonl, write_jsonl
from holdsup.llm.opening import open_model
from holdsup.llm.protocol import CannotScoreError, Request, Sampling, user

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SLOTS = 4


def llama_server(folder):
    from llm.gguf_export import export_smollm

    program = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    assert program, "install conda-forge's llama.cpp; put llama-server on PATH or in LLAMA_SERVER"
    export_smollm(MODEL, folder / "model.gguf")
    return [program, "-m", folder / "model.gguf", "-t", "1", "-c", "2048", "-np", str(SLOTS)], ""


def transformers_serve(folder):
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    return [*command, "--device", "cpu", "--dtype", "float32"], f"#{MODEL}"


@contextmanager
def running(command, log, health="health"):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"127.0.0.1:{port}"
    command = [*command, *["--host", "127.0.0.1", "--port", str(port)] * (health == "health")]
    env = os.environ | {"OLLAMA_HOST": address}
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=env) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while True:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                with suppress(requests.RequestException):
                    if requests.get(f"http://{address}/{health}", timeout=5).ok:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
            try:
                server.wait(30)
            except subprocess.TimeoutExpired:
                server.kill()


def check_samples(model):
    sampling = Sampling(temperature=1.0, max_tokens=8)
    for n in (SLOTS - 1, SLOTS + 1):  # llama-server refuses more than its slots
        (reply,) = model.generate([Request(user("Invent a name for a cat."), sampling, n, n)])
        assert len(reply.completions) == n
        assert len({completion.text for completion in reply.completions}) >= n - 1
        assert 4 * n <= sum(completion.tokens for completion in reply.completions) <= 8 * n


def check_against_this_process(model):
    asked = [
        Request(user("What is the capital of France?"), Sampling(temperature=0, max_tokens=6)),
        Request("1, 2, 3, 4,", Sampling(temperature=0, max_tokens=9, stop=(" 7",))),
    ]
    (chat, plain), local = model.generate(asked), open_model(MODEL, device="cpu").generate(asked)
    assert chat == local[0]
    assert plain.completions[0].text == local[1].completions[0].text == " 5, 6,"
    with pytest.raises(CannotScoreError):
        model.score([("1, 2,", " 3")])


# One test for each server, since parallel workers would each start their own.
@pytest.mark.full("SmolLM2, llama-server and transformers serve")
@pytest.mark.parametrize("prepare", [llama_server, transformers_serve])
def test_a_real_server(prepare, tmp_path, holdsup, monkeypatch):
    monkeypatch.delenv("HOLDSUP_API_KEY", raising=False)
    command, choice = prepare(tmp_path)
    with running(command, tmp_path / "server.log") as url:
        model = open_model(url + choice)
        check_samples(model)
        check_against_this_process(model)
        if prepare is llama_server:
            assert not model.generate([Request(user("word " * 3000), Sampling())])[0].completions

        write_jsonl(tmp_path / "in.jsonl", [{"prompt": "Invent a name for a dog."}])
        holdsup(
            "tpo", "run", tmp_path / "in.jsonl", "--policy", url + choice, "--no-tags",
            "--reward", "tiny-random", "--depth", 1, "--max-tokens", 4, "--feedback-tokens", 4,
            "-o", tmp_path / "out.jsonl",
        )  # fmt: skip
    (record,) = read_jsonl(tmp_path / "out.jsonl")
    assert [len(step["candidates"] + step["unparsed"]) for step in record["trace"]] == [5, 5]
    (tmp_path / "model.gguf").unlink(missing_ok=True)


@pytest.mark.full("SmolLM2 and Ollama")
def test_a_real_ollama(tmp_path, monkeypatch):
    from llm.gguf_export import export_smollm

    program = os.environ.get("OLLAMA") or shutil.which("ollama")
    assert program, "install conda-forge's ollama; put it on PATH or in OLLAMA"
    export_smollm(MODEL, tmp_path / "model.gguf")
    turns = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    recipe = f'FROM ./model.gguf\nTEMPLATE """{turns}<|im_start|>assistant\n"""\n'
    (tmp_path / "Modelfile").write_text(recipe + "PARAMETER num_thread 1\n")
    chat = [{"role": "system", "content": "Be brief."}, *user("What is the capital of France?")]
    asked = [
        Request(prompt, Sampling(temperature=0, max_tokens=6)) for prompt in ("1, 2, 3, 4,", chat)
    ]
    local = open_model(MODEL, device="cpu").generate(asked)
    settings = {"HOME": tmp_path, "OLLAMA_CONTEXT_LENGTH": 512, "OLLAMA_NO_CLOUD": 1}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    with running([program, "serve"], tmp_path / "server.log", "api/version") as url:
        env = os.environ | {"OLLAMA_HOST": url.removesuffix("/v1")}
        subprocess.run([program, "create", "smol"], cwd=tmp_path, env=env, check=True)
        model = open_model(url)
        texts = [[r.completions[0].text for r in each] for each in (model.generate(asked), local)]
        assert texts[0] == texts[1]
        check_samples(model)
        long = [Request(p, Sampling()) for p in ("word " * 600, user("word " * 600))]
        assert [reply.completions for reply in model.generate(long)] == [(), ()]
    shutil.rmtree(tmp_path)
