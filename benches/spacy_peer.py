"""spaCy as its users run it: over a file with `nlp.pipe`, or behind FastAPI."""

import sys
import time
from pathlib import Path

import spacy
from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

nlp = spacy.load("en_core_web_sm")
app = FastAPI()


class Request(BaseModel):
    text: str


@app.get("/health/ready")
async def ready() -> Response:
    return Response()


@app.post("/v1/analyze")
async def analyze(request: Request) -> Response:
    # Async, and already a response: FastAPI's thread pool and its encoder would both slow it.
    return JSONResponse(nlp(request.text).to_json())


def best_seconds(paragraphs: list[str]) -> float:
    """Processor seconds at the best batch size, with the model loaded and nothing written out."""
    times = []
    for batch_size in (16, 32, 64, 128, 256):
        started = time.process_time()
        for _ in nlp.pipe(paragraphs, batch_size=batch_size):
            pass
        times.append(time.process_time() - started)
    return min(times)


if __name__ == "__main__":
    print(best_seconds(Path(sys.argv[1]).read_text().strip().split("\n\n")))
