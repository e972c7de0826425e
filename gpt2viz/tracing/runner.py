"""A network with its tokenizer (`Engine`), and what comes of giving it a text (`Run`)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Literal

import torch
from torch import Tensor

from gpt2viz.adapters.base import Kind, Network
from gpt2viz.errors import InputError
from gpt2viz.models.gpt2 import GPT2Transformer
from gpt2viz.tokenization.normalization import checked
from gpt2viz.tokenization.sequence import Tokenizer, Tokens
from gpt2viz.tracing import hooks as capture
from gpt2viz.tracing.activations import Head, Recording

HeadKind = Literal["tied", "trained", "fresh", "copy"]
STRETCH = 128
LONGEST_ANSWER = 48  # tokens that an encoder-decoder writes when it is given no target


@dataclass(frozen=True, eq=False)
class Engine:
    name: str
    network: Network
    tokenizer: Tokenizer
    head: HeadKind = "trained"  # where `lm_head` came from

    def gpt2(self, feature: str) -> GPT2Transformer:
        """The from-scratch network, for a feature that depends on its arithmetic."""
        if not isinstance(self.network.module, GPT2Transformer):
            raise InputError(f"{feature} needs a GPT-2 model, and {self.name} is not one.", "needs_gpt2")
        return self.network.module

    def read(self, text: str, *, bos: bool = False, append: Sequence[int] = ()) -> Tokens:
        if (bos or len(append)) and self.network.family != "decoder":
            raise InputError(f"bos and append are for decoders; {self.name} is an {self.network.family}.")
        appended = [self.tokenizer.single(id, self.network.vocab_size) for id in append]
        return self._fitting(self.tokenizer.read(checked(text), bos=bos, append=appended))

    def run(
        self,
        tokens: Tokens,
        *,
        ablate: Iterable[Head] = (),
        target: str | None = None,
        earlier: Run | None = None,
        pause: Callable[[], None] | None = None,
    ) -> Run:
        """`earlier` saves work if it is a run of a text that starts the same way; the result is the same.

        `pause` is called before long work, and for GPT-2 again after every `STRETCH` tokens of it.
        """
        heads = self.heads(ablate)
        recording = self._usable(earlier)
        if pause:
            for stop in range(capture.reusable(recording, tokens.ids, heads) + STRETCH, len(tokens), STRETCH):
                pause()
                if self.network.is_gpt2:
                    [recording] = capture.record(self.network, [(tokens.ids[:stop], recording)], heads)
        if self.network.family == "encoder-decoder":
            written = self._target(tokens, target)
            [recording] = capture.record(self.network, [(written.ids, None)], source=tokens.ids)
            return Run(self, tokens, written, recording)
        if target is not None:
            raise InputError(f"A target is for encoder-decoders, and {self.name} is not one.")
        [recording] = capture.record(self.network, [(tokens.ids, recording)], heads)
        return Run(self, tokens, tokens, recording)

    @torch.no_grad()
    def run_together(self, texts: Sequence[tuple[Tokens, Run | None]]) -> list[Run]:
        """What `run` gives for each (tokens, earlier) pair, from one reading of GPT-2's weights."""
        lm_head = self.gpt2("Running texts together").lm_head
        recordings = capture.record(self.network, [(tokens.ids, self._usable(run)) for tokens, run in texts])
        scores = lm_head(torch.stack([recording.hidden[-1] for recording in recordings]))
        return [
            Run(self, tokens, tokens, recording, last.to("cpu", copy=True))
            for (tokens, _), recording, last in zip(texts, recordings, scores, strict=True)
        ]

    def _usable(self, earlier: Run | None) -> Recording | None:
        """Its recording, if its engine differs from this one in nothing but `lm_head`."""
        if earlier is None:
            return None
        ours, theirs = (dict(e.network.module.named_children(), lm_head=None) for e in (self, earlier.engine))
        return earlier.recording if ours == theirs else None

    def heads(self, ablate: Iterable[Head]) -> frozenset[Head]:
        try:
            pairs = [(layer, head) for layer, head in ablate]
        except TypeError, ValueError:
            raise InputError("ablate takes a list of (layer, head) pairs, such as [(10, 7)].") from None
        if pairs and not self.network.projections:
            raise InputError(f"Heads of an encoder-decoder such as {self.name} cannot be switched off.")
        layers, heads = len(self.network.projections), self.network.n_head
        return frozenset((index("layer", layer, layers), index("head", head, heads)) for layer, head in pairs)

    def _fitting(self, tokens: Tokens) -> Tokens:
        count, limit = len(tokens), self.network.context
        if count == 0:
            raise InputError(f"{self.name} finds no token in this text.", "empty")
        if count > limit:
            message = f"The text has {count:,} tokens; {self.name} reads at most {limit:,}."
            raise InputError(message, "too_many_tokens", count=count, limit=limit)
        self.tokenizer.single(max(tokens.ids), self.network.vocab_size)
        return tokens

    def _target(self, source: Tokens, target: str | None) -> Tokens:
        """The decoder's input: the start token, then the target, or else the model's own greedy answer."""
        if target is not None:
            return self._fitting(self.tokenizer.read(checked(target), bos=True, framed=False))
        network, written = self.network, self.tokenizer.read("", bos=True, framed=False)
        assert network.encode
        decode = network.caching() if network.caching else network.hidden
        with capture.hooked(network):
            memory = network.encode(capture.batch_of(network, source.ids))
            while len(written) < min(LONGEST_ANSWER + 1, network.context):
                hidden = decode(capture.batch_of(network, written.ids), memory)
                if (best := int(network.lm_head(hidden[0, -1]).argmax())) == self.tokenizer.end_id:
                    break
                written = written.extended([best])
        return written


@dataclass(frozen=True, eq=False)
class Run:
    engine: Engine
    source: Tokens
    target: Tokens  # what the predictions are about: the source again, except in an encoder-decoder
    recording: Recording
    last_logits: Tensor | None = None  # where they were cheap to work out along with the run

    def kind(self, kind: str | None = None) -> Kind:
        """`kind` if the model has it; by default its only one, or cross-attention."""
        kinds = list(self.recording.attention)
        if kind is not None and kind not in kinds:
            raise InputError(f"{self.engine.name} has no {kind!r} attention; it has {', '.join(kinds)}.")
        return kinds[kinds.index(kind) if kind else -1]

    def sides(self, kind: Kind) -> tuple[Tokens, Tokens]:
        """The tokens that read, and the tokens that are read."""
        return (
            self.source if kind == "encoder" else self.target,
            self.target if kind == "decoder" else self.source,
        )

    def through(self, engine: Engine) -> Run:
        """The same run, scored by another `lm_head` on the same body."""
        return self if engine is self.engine else replace(self, engine=engine, last_logits=None)

    def logits(self, position: int | slice) -> Tensor:
        return self._last if position in (-1, len(self.target) - 1) else self._scored(position)

    @cached_property
    def _last(self) -> Tensor:
        return self._scored(-1) if self.last_logits is None else self.last_logits

    @torch.no_grad()
    def _scored(self, position: int | slice) -> Tensor:
        return self.engine.network.lm_head(self.recording.hidden[position]).cpu()


def index(what: str, value: object, count: int) -> int:
    """A checked layer or head number."""
    if not isinstance(value, Integral) or not 0 <= int(value) < count:
        raise InputError(
            f"There is no {what} {value!r}; {what}s are 0 to {count - 1}.", f"no_{what}", last=count - 1
        )
    return int(value)
