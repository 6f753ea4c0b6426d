"""Training `en`'s encoder under a UPOS head, beside the same network in PyTorch, on one core.

PyTorch gets its features made beforehand, batches of like lengths and sparse steps for its table. Its time leaves out
its first batches. Run it with a Python that has torch.
"""

import random
import re
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

import torch
from common import arguments, read, word_rows
from torch import Tensor, nn
from torch.nn import functional

WIDTH, BLOCKS, HIDDEN, KERNEL, HEADS, FEATURES, PIECES, PIECE_WIDTH = 192, 4, 384, 5, 4, 36_000, 29_523, 128
BATCH_WORDS, DROPOUT, REACH = 3000, 0.03, 16
RECIPE = """language = "en"
own_segmenter = false
pretrained = {{ model = "sentence-transformers/all-MiniLM-L6-v2", width = {piece_width} }}
parser.features = {features}
parser.schedule = {{ epochs = 1, batch_words = {batch}, dropout = {dropout}, products = "{products}" }}
train = [{{ conllu = "{conllu}", ignore = ["lemma", "xpos", "feats", "dependency"] }}]
"""


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)])
        self.convolution = nn.Conv1d(WIDTH, WIDTH, KERNEL, padding=KERNEL // 2, groups=WIDTH, bias=False)
        self.feed = nn.Sequential(nn.Linear(WIDTH, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, WIDTH), nn.Dropout(DROPOUT))
        self.inputs, self.output = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.bias = nn.Parameter(torch.zeros(HEADS, 2 * REACH + 1))

    def forward(self, state: Tensor, real: Tensor, distances: Tensor) -> Tensor:
        local = self.convolution((self.norms[0](state) * real[..., None]).transpose(1, 2)).transpose(1, 2)
        state = state + self.feed(local)
        parts = self.inputs(self.norms[1](state)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        bias = self.bias[:, distances].masked_fill(~real[:, None, None], -1e9)
        mixed = functional.scaled_dot_product_attention(*parts, attn_mask=bias).transpose(1, 2).flatten(2)
        return state + functional.dropout(self.output(mixed), DROPOUT)


def batches(conllu: Path) -> list[tuple[Tensor, Tensor]]:
    """Each word's eight features and its tag. The root comes first, and it and the padding have the tag -100."""
    sentences = sorted(word_rows(read(conllu)), key=len)
    tags, groups = dict[str, int](), [list[list[list[str]]]()]
    for sentence in sentences:
        if sum(map(len, groups[-1])) >= BATCH_WORDS:
            groups.append([])
        groups[-1].append(sentence)

    def features(form: str) -> list[int]:
        parts = [form, str(form.istitle()), "", form[:2], *(form[-length:] for length in range(1, 5))]
        return [1 + zlib.crc32(f"{kind}{part}".encode()) % (FEATURES - 1) for kind, part in enumerate(parts)]

    def padded(rows: list[Tensor], value: int) -> Tensor:
        return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=value)

    random.Random(1).shuffle(groups)
    return [
        (
            padded([torch.tensor([features(form) for form in ["", *(row[1] for row in rows)]]) for rows in group], 0),
            padded(
                [torch.tensor([-100, *(tags.setdefault(row[3], len(tags)) for row in rows)]) for rows in group], -100
            ),
        )
        for group in groups
    ]


def peer(conllu: Path) -> float:
    table, pieces = nn.EmbeddingBag(FEATURES, WIDTH, mode="sum", sparse=True), torch.randn(PIECES, PIECE_WIDTH)
    projection, blocks = nn.Linear(2 * PIECE_WIDTH, WIDTH), nn.ModuleList(Block() for _ in range(BLOCKS))
    head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(DROPOUT), nn.Linear(WIDTH, 17))
    dense = list(nn.ModuleList([projection, blocks, head]).parameters())
    optimisers = [torch.optim.AdamW(dense, fused=True), torch.optim.SparseAdam(table.parameters())]
    words, started = 0, 0.0
    for number, (features, tags) in enumerate(batches(conllu)):
        if number == 3:
            words, started = 0, time.process_time()
        state = table(features.flatten(0, 1)).unflatten(0, tags.shape)
        state = functional.dropout(state + projection(pieces[features[..., :2] % PIECES].flatten(2)), DROPOUT)
        places = torch.arange(tags.shape[1])
        for block in blocks:
            state = block(state, features[..., 0] > 0, (places[:, None] - places).clamp(-REACH, REACH) + REACH)
        functional.cross_entropy(head(state).flatten(0, 1), tags.flatten()).backward()
        nn.utils.clip_grad_norm_(dense, 2.0)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        words += int((tags >= 0).sum())
    return words / (time.process_time() - started)


def own(treeline: str, conllu: Path, products: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"piece_width": PIECE_WIDTH, "features": FEATURES, "batch": BATCH_WORDS, "dropout": DROPOUT}
        recipe = Path(folder, "encoder.toml")
        recipe.write_text(RECIPE.format(conllu=conllu.resolve(), products=products, **sizes))
        command = [treeline, "train", str(recipe), "--threads", "1", "--checkpoints", folder]
        return float(
            re.findall(r"(\d+) words/s", subprocess.check_output(command, stderr=subprocess.STDOUT, text=True))[0]
        )


def main() -> None:
    options = arguments(__doc__).parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rate = peer(options.conllu)
    print(f"PyTorch {torch.__version__}, f32: {rate:,.0f} words a second")
    for products in ["f32", "int8"]:
        ours = own(options.treeline, options.conllu, products)
        print(f"treeline, {products}: {ours:,.0f} words a second, {ours / rate:.1f} times")


if __name__ == "__main__":
    main()
