"""What `everything.py` times: each endpoint, command, format and shipped model, and the input that each takes."""

import dataclasses
import functools
import gzip
import itertools
import json
import random
import re
import subprocess
import urllib.parse
from collections.abc import Callable, Iterator
from pathlib import Path

from common import HERE, raw_text

FOLDERS = ["--models", str(HERE.parent / "models"), "--grammars", str(HERE.parent / "grammars")]
TREEBANKS = {"pt": "pt_bosque-train", "fr": "fr_gsd_part-train", "ja": "ja_gsd-train", "zh": "zh_gsdsimp-train"}
JSON, PLAIN = "application/json", "text/plain"


@dataclasses.dataclass
class Case:
    name: str
    # From a size, in bytes or in a sentence's words, to a body or a file.
    make: Callable[[int], str]
    # A path to post to, or a command's arguments, where `{}` is the file.
    target: str | list[str]
    media_type: str = JSON
    # Its time may grow as this power of a sentence's length.
    power: int = 1
    longest: int = 2000


class Inputs:
    """Inputs of about a given size. Text is repeated only where its source is shorter than that."""

    def __init__(self, treeline: str, data: Path) -> None:
        self.treeline = treeline
        with gzip.open(data / "raw/en_fiction.jsonl.gz", "rt") as novels:
            self.sources = {"en": "\n\n".join(json.loads(line)["text"] for line in novels)}
        for language, name in TREEBANKS.items():
            flags = ["--unspaced"] if language == "zh" else []
            self.sources[language] = raw_text(treeline, data / f"dep/{name}.conllu.gz", *flags)
        self.parsed = functools.cache(self.parse)

    def text(self, size: int, language: str = "en") -> str:
        source = self.sources[language].encode()
        return (source * (size // len(source) + 1))[:size].decode(errors="ignore")

    def parse(self, text: str, *flags: str) -> str:
        return subprocess.check_output([self.treeline, "parse", *flags], input=text, text=True)

    def annotations(self, form: str, size: int) -> str:
        """Whole sentences, and at least one."""
        ending, ratio = ("\n\n", 10) if form == "conllu" else ("\n", 3)
        parsed = self.parsed(self.text(max(size // ratio, 30)), "--format", form)
        return parsed[: max(parsed.rfind(ending, 0, size), parsed.find(ending))] + ending

    def sentences(self, size: int) -> list[str]:
        """Clauses, short enough for every model."""
        return [part.strip() for part in re.findall(r"[^.!?;\n]{1,200}[.!?;]?", self.text(size)) if part.strip()]

    def tokens(self, length: int, words: int = 4000) -> list[list[str]]:
        stream = iter(re.findall(r"\w+|[^\w\s]", self.text(8 * max(words, length))))
        return [list(itertools.islice(stream, length)) for _ in range(max(words // length, 1))]


def phrases(size: int) -> str:
    sentence = "the man saw the dog with the telescope in the park\n\n"
    return sentence * (size // len(sentence)) or "the man saw the dog"


def scores(*shape: int) -> object:
    return [scores(*shape[1:]) for _ in range(shape[0])] if shape else random.randint(-99, 99)


def by_size(inputs: Inputs, folder: Path) -> Iterator[Case]:
    """Each takes a size in bytes."""
    text, conllu = inputs.text, functools.partial(inputs.annotations, "conllu")
    brackets = functools.partial(inputs.annotations, "brackets")

    def body(**fields: object) -> Callable[[int], str]:
        return lambda size: json.dumps({key: at(size) if callable(at) else at for key, at in fields.items()})

    def lines(size: int) -> str:
        return "\n".join(inputs.sentences(size))

    def records(size: int) -> str:
        return "\n".join(json.dumps({"text": sentence}) for sentence in inputs.sentences(size // 2 + 15))

    def pairs(size: int) -> list[dict[str, str]]:
        return [{"good": sentence, "bad": sentence[::-1]} for sentence in inputs.sentences(size // 3 + 15)]

    def halved(make: Callable[[int], str]) -> Callable[[int], str]:
        return lambda size: make(size // 2)

    def form(size: int) -> str:
        return urllib.parse.urlencode({"data": text(size), "tokenizer": "", "tagger": "", "parser": ""})

    for path in ["tokenize", "tag", "parse/dependency", "parse/constituency", "analyze", "analyze?confidence=true"]:
        yield Case(f"/v1/{path}", text, f"/v1/{path}", PLAIN)
    for reply in ["conllu", "brackets", "svg", "spacy"]:
        yield Case(f"/v1/analyze, {reply}", text, f"/v1/analyze?format={reply}", PLAIN)
    yield Case("/v1/analyze, from CoNLL-U", conllu, "/v1/analyze", "text/x-conllu")
    for model in sorted(path.stem for path in (HERE.parent / "models").glob("*.model")):
        if model in TREEBANKS:
            yield Case(model, functools.partial(text, language=model), f"/v1/analyze?model={model}", PLAIN)
        elif model not in ("en", "en-lm"):
            yield Case(model, text, f"/v1/analyze?model={model}", PLAIN)
    for model in ["en-induced", "en-masc"]:
        yield Case(model, lines, f"/v1/parse/constituency?model={model}&sentences=lines", PLAIN)
    for model in ["en-lm", "en-hmm"]:
        yield Case(f"/v1/score, {model}", body(text=text, model=model), "/v1/score")
    yield Case("/v1/score, trees", body(conllu=conllu), "/v1/score")
    yield Case("/v1/score/pairs", body(pairs=pairs), "/v1/score/pairs")
    yield Case("/v1/parse/grammar", body(text=phrases, grammar="telescope"), "/v1/parse/grammar")
    draws = body(grammar="telescope", seed=1, max_words=10, n=lambda size: size // 101 + 1)
    yield Case("/v1/generate", draws, "/v1/generate")
    yield Case("/v1/evaluate", body(format="conllu", gold=halved(conllu), system=halved(conllu)), "/v1/evaluate")
    yield Case("/v1/convert", body(brackets=brackets), "/v1/convert")
    yield Case("/v1/oracle", body(conllu=conllu, system="swap"), "/v1/oracle")
    chain = body(emissions=lambda size: scores(size // 120 + 5, 24), transitions=scores(24, 24))
    yield Case("/v1/decode/tags", chain, "/v1/decode/tags")
    yield Case("/udpipe/process", form, "/udpipe/process", "application/x-www-form-urlencoded")
    yield Case("/corenlp", text, "/corenlp/", PLAIN)

    parse = ["parse", "--threads", "1", "{}"]
    for output in ["json", "conllu", "brackets"]:
        yield Case(f"parse, {output}", text, [*parse, "--format", output])
    makers: dict[str, Callable[[int], str]] = {"lines": lines, "tokens": lines, "conllu": conllu, "jsonl": records}
    for kind, make in makers.items():
        yield Case(f"parse, from {kind}", make, [*parse, "--input", kind])
    yield Case("eval, CoNLL-U", conllu, ["eval", "{}", "{}"])
    yield Case("eval, trees", brackets, ["eval", "{}", "{}"])
    yield Case("convert", brackets, ["convert", "{}"])
    yield Case("oracle", conllu, ["oracle", "--pseudo-projective", "{}"])
    written = ["--threads", "1", "--checkpoints", "{}.checkpoints", "--output", "{}.model"]
    once = "".join(f"{network}.schedule.epochs = 1\n" for network in ["segmenter", "parser", "crf"])
    for kind in ["neural", "transition", "crf", "hmm"]:
        recipe = folder / f"{kind}.toml"
        recipe.write_text(f"kind = '{kind}'\nlanguage = 'en'\ntrain = [{{ conllu = 'input' }}]\n{once}")
        yield Case(f"train, {kind}, an epoch", conllu, ["train", str(recipe), *written])
    induce = ["induce", "{}", "--input", "lines", "--seeds", "1", "--epochs", "1", *written]
    yield Case("induce, an epoch", lambda size: lines(size) + "\nowls hunt\nmice run", induce)


def by_length(inputs: Inputs) -> Iterator[Case]:
    """Each takes a sentence's length, and has 4,000 words; but a decoder has one sentence."""

    def body(words: int = 4000, **fields: object) -> Callable[[int], str]:
        return lambda length: json.dumps({"tokens": inputs.tokens(length, words), **fields})

    def tree(length: int) -> str:
        return inputs.parse("\n".join(map(" ".join, inputs.tokens(length))), "--input", "tokens", "--format", "conllu")

    for path, power in [("tag", 2), ("parse/dependency", 2), ("parse/constituency", 3)]:
        yield Case(f"/v1/{path}", body(), f"/v1/{path}", power=power)
    for reply in ["json", "conllu", "brackets", "svg", "spacy"]:
        yield Case(f"/v1/analyze, {reply}", body(), f"/v1/analyze?format={reply}", power=3)
    yield Case("projective", body(projective=True), "/v1/parse/dependency", power=3)
    yield Case("confidence", body(confidence=True), "/v1/analyze", power=3, longest=1000)
    yield Case("k = 5", body(k=5), "/v1/analyze", power=4, longest=250)
    for model in ["en-large", "pt", "fr", "ja", "zh", "en-transition", "en-crf", "en-hmm"]:
        power = {"en-large": 3, "en-crf": 1, "en-hmm": 1}.get(model, 2)
        yield Case(model, body(model=model), "/v1/analyze", power=power)
    yield Case("en-transition, beam 8", body(model="en-transition", beam=8), "/v1/analyze", power=2)
    yield Case("en-transition, trace", body(model="en-transition", trace=True), "/v1/analyze", power=2, longest=250)
    yield Case("en-induced", body(model="en-induced"), "/v1/parse/constituency", power=3, longest=250)
    yield Case("en-masc", body(model="en-masc"), "/v1/parse/constituency", power=3, longest=40)
    yield Case("/v1/score, en-lm", body(), "/v1/score", power=2)
    yield Case("/v1/oracle", lambda length: json.dumps({"conllu": tree(length)}), "/v1/oracle", power=2, longest=250)
    for path, depth, power in [("dependency", (), 2), ("spans", (2,), 3)]:

        def square(length: int, depth: tuple[int, ...] = depth) -> str:
            return json.dumps({"scores": scores(length + 1, length + 1, *depth)})

        yield Case(f"/v1/decode/{path}", square, f"/v1/decode/{path}", power=power, longest=1000)
