"""Draws requests for `limits.py`: any route, with any of its options, and inputs both plain and awkward."""

import json
import math
import random
import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cases import scores

Fields = dict[str, Any]
PLAIN = "the man saw the dog with the telescope in the park , and Rex did n't bark at Paris".split()  # noqa: SIM905
LONG_NAME = "N" * 256
GRAMMARS = [
    "S -> S S | 'a'",
    "S -> S S [0.4] | 'a' [0.6]",
    f"S -> S S | 'a' {'X ' * 30}\nX -> {f'{LONG_NAME} ' * 15}\n{LONG_NAME} ->",
    "\n".join(f"S{at} -> S{(at + 1) % 99} S{at // 2} [0.3] | 'a' [0.4] | [0.3]" for at in range(99)),
    "\n".join(
        f"S{at} -> " + "".join(f"S{pair // 16} S{pair % 16} | " for pair in range(256)) + "'a'" for at in range(16)
    ),
]
PATTERNS = [
    {"semgrex": "{}=a >> {}=b"},
    {"semgrex": "{upos:VERB} >nsubj {}=who"},
    {"tregex": "__=a << __=b"},
    {"tregex": "NP < DT"},
]
# These go only with one form of input, and are drawn with it.
INPUT_FIELDS = {"text", "texts", "ids", "tokens", "conllu", "brackets", "gold", "system", "pairs", "heads", "words"}
INPUT_FIELDS |= {"deprels", "scores", "emissions", "transitions", "grammar", "rules", "patterns", "n", "max_words"}
ADAPTERS = ["/udpipe/process", "/corenlp/"]


@dataclass
class Request:
    path: str
    body: bytes
    media_type: str = "application/json"


def spread(chance: random.Random, most: int) -> int:
    """From 1 to `most`, with each power of ten as likely as another, and `most` itself often."""
    return min(most, round(math.exp(chance.uniform(0, 1.2 * math.log(most)))))


@dataclass
class Shape:
    """Sentences of one length, whose tree is flat, a chain or random."""

    length: int
    count: int
    word: str | None
    tree: str

    def tokens(self) -> list[list[str]]:
        return [[self.word or PLAIN[at % len(PLAIN)] for at in range(self.length)]] * self.count

    def texts(self) -> list[str]:
        return [" ".join(words) + " ." * (self.word != "a") for words in self.tokens()]

    def heads(self) -> list[int]:
        chance = random.Random(1)
        heads = {"flat": lambda at: 1, "chain": lambda at: at, "random": lambda at: chance.randint(1, at)}[self.tree]
        return [0, *map(heads, range(1, self.length))]

    def conllu(self) -> str:
        rows = enumerate(zip(self.tokens()[0], self.heads(), strict=True), 1)
        lines = (
            f"{at}\t{word}\t_\tNOUN\tNN\t_\t{head}\t{'conj' if head else 'root'}\t_\t_\n" for at, (word, head) in rows
        )
        return ("".join(lines) + "\n") * self.count

    def brackets(self) -> str:
        nested = self.tree != "flat"
        leaves = "".join(f"{'(NP ' * nested}(NN {word})" for word in self.tokens()[0])
        return f"(S {leaves}{')' * self.length * nested})\n" * self.count

    def iob(self) -> str:
        return ("".join(f"{word} B-PER\n" for word in self.tokens()[0]) + "\n") * self.count

    def fields(self, form: str) -> Fields:
        makers: dict[str, Callable[[], Fields]] = {
            "text": lambda: {"text": "\n\n".join(self.texts())},
            "texts": lambda: {"texts": self.texts(), "ids": list(range(self.count))},
            "tokens": lambda: {"tokens": self.tokens()},
            "conllu": lambda: {"conllu": self.conllu()},
            "brackets": lambda: {"brackets": self.brackets()},
            "heads": lambda: {"heads": self.heads(), "words": self.tokens()[0], "deprels": ["dep"] * self.length},
            "pairs": lambda: {"pairs": [{"good": text, "bad": text[::-1]} for text in self.texts()]},
        }
        return makers[form]()


class Drawer:
    """Takes the routes and their fields from the server's own OpenAPI document, so that none is missed."""

    def __init__(self, openapi: Fields, models: list[str]) -> None:
        self.schemas = openapi["components"]["schemas"]
        self.operations = {path: item["post"] for path, item in openapi["paths"].items() if "post" in item}
        self.routes = [*self.operations, *ADAPTERS]
        self.models = models

    def resolved(self, schema: Fields) -> Fields:
        if "$ref" in schema:
            return self.resolved(self.schemas[schema["$ref"].rsplit("/", 1)[1]])
        choices = [
            choice for choice in schema.get("oneOf", []) + schema.get("allOf", []) if choice.get("type") != "null"
        ]
        return self.resolved(choices[0]) if choices else schema

    def option(self, chance: random.Random, name: str, schema: Fields, shape: Shape) -> object:
        schema = self.resolved(schema)
        lists: dict[str, Callable[[int], object]] = {
            "abbreviations": lambda at: f"w{at}.",
            "ignore_labels": lambda at: f"X{at}",
            "terms": lambda at: [{"text": f"the man {at}", "label": "X"}, {"regex": f"[a-z]+ ?{at}?", "label": "Y"}][
                at % 2
            ],
            "constraints": lambda at: {"sentence": at % shape.count, "first": 1, "last": 1 + at % shape.length},
        }
        if name in lists:
            return [lists[name](at) for at in range(spread(chance, 300))]
        if name in ("model", "language"):
            return chance.choice(self.models if name == "model" else ["auto", "en", "fr"])
        if "enum" in schema:
            return chance.choice(schema["enum"])
        if "array" in schema["type"]:
            return [self.option(chance, name, schema["items"], shape) for _ in range(3)]
        if "integer" in schema["type"]:
            return spread(chance, schema.get("maximum", 100))
        if "boolean" in schema["type"]:
            return True
        raise ValueError(f"no way to draw `{name}`")

    def draw(self, route: str, seed: int, most_words: int) -> Request:
        """One seed gives the same model and options at any size."""
        chance = random.Random(seed)
        sizes = random.Random(seed + 1)
        length = spread(sizes, min(most_words, 2000))
        word = chance.choice([None, None, None, "a", 'é"' * 40])
        count = spread(sizes, max(1, most_words // length // (10 if word else 1)))
        shape = Shape(length, count, word, chance.choice(["flat", "chain", "random"]))
        if route in ADAPTERS:
            return adapter_request(chance, route, shape)
        operation = self.operations[route]
        known = self.resolved(operation["requestBody"]["content"]["application/json"]["schema"])["properties"]
        if "rules" in known:
            shape.word = "a"
        forms = [form for form in ["text", "texts", "tokens", "conllu", "brackets", "heads", "pairs"] if form in known]
        fields = shape.fields(chance.choice(forms)) if forms else {}
        for name, schema in known.items():
            drawn_here = name not in INPUT_FIELDS or (name, route) == ("system", "/v1/oracle")
            if drawn_here and chance.random() < (0.6 if name == "model" else 0.3):
                fields[name] = self.option(random.Random(chance.random()), name, schema, shape)
        if "rules" in known:
            fields |= chance.choice([*({"rules": rules} for rules in GRAMMARS), {"grammar": "en-masc"}])
        if "patterns" in known:
            fields["patterns"] = [chance.choice(PATTERNS)] * chance.choice([1, 10])
        fields |= special_fields(chance, route, shape)
        query = {}
        for parameter in operation.get("parameters", []):
            if parameter["name"] not in known and (parameter["in"] == "path" or chance.random() < 0.5):
                query[parameter["name"]] = str(
                    self.option(chance, parameter["name"], parameter["schema"], shape)
                ).lower()
        path = route.format(format=query.pop("format")) if "{" in route else route
        if "keep" in fields and "text/x-conllu" in operation["requestBody"]["content"]:
            options = {name: value for name, value in fields.items() if name not in INPUT_FIELDS}
            query |= {name: value if isinstance(value, str) else json.dumps(value) for name, value in options.items()}
            return Request(f"{path}?{urllib.parse.urlencode(query)}", shape.conllu().encode(), "text/x-conllu")
        return Request(f"{path}?{urllib.parse.urlencode(query)}", json.dumps(fields).encode())


def special_fields(chance: random.Random, route: str, shape: Shape) -> Fields:
    gaps = min(shape.length, 600) + 1
    match route:
        case "/v1/generate":
            return {"n": shape.count, "max_words": max(shape.length, 10), "seed": 1}
        case "/v1/evaluate":
            form = chance.choice(["conllu", "brackets", "iob"])
            return {"format": form, **dict.fromkeys(["gold", "system"], getattr(shape, form)())}
        case "/v1/decode/dependency":
            return {"scores": scores(gaps, gaps)}
        case "/v1/decode/spans":
            return {"scores": scores(gaps, gaps, min(shape.count, 1 + 200_000 // gaps**2))}
        case "/v1/decode/tags":
            tags = min(shape.length, 1000)
            return {"emissions": scores(shape.count * 4, tags), "transitions": scores(tags, tags)}
    return {}


def adapter_request(chance: random.Random, route: str, shape: Shape) -> Request:
    text = "\n\n".join(shape.texts())
    if route == "/udpipe/process":
        steps = dict.fromkeys(["tokenizer", "tagger", "parser"][: chance.randint(1, 3)], "")
        form = urllib.parse.urlencode({"data": text, **steps})
        return Request(route, form.encode(), "application/x-www-form-urlencoded")
    annotators = chance.choice(["tokenize,ssplit", "pos,lemma,ner", "parse,depparse"])
    query = urllib.parse.urlencode({"properties": json.dumps({"annotators": annotators, "outputFormat": "json"})})
    return Request(f"{route}?{query}", text.encode(), "text/plain")
