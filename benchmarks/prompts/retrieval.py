"""The baseline that generates nothing: it looks the prompt up among the captions of the training mocap."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer

from ...core.body.rotations import Array, length, unit
from ...core.generated import Generated
from ...core.jobs import Generate
from ...core.runtime.onnx_backend import open_session
from ...training.data.mocap import Mocap
from .score import neutral

_ENCODER = "Xenova/all-MiniLM-L6-v2"
_BATCH = 64


class RetrievalEngine:
    """Answers with the least neutral frame under the nearest caption, whatever the seed."""

    def __init__(self, mocap: Mocap) -> None:
        self._session = open_session(Path(hf_hub_download(_ENCODER, "onnx/model.onnx")))
        tokenizer = Tokenizer.from_file(hf_hub_download(_ENCODER, "tokenizer.json"))
        tokenizer.padding = Padding()
        self._tokenizer = tokenizer.compile()
        self._mocap = mocap
        self._captions = sorted((c for c in mocap.captions if not c.held_out), key=lambda caption: len(caption.text))
        texts = [caption.text for caption in self._captions]
        self._vectors = np.concatenate([self._encode(texts[i : i + _BATCH]) for i in range(0, len(texts), _BATCH)])

    def generate(self, draws: Sequence[Generate]) -> list[Generated]:
        return [self._nearest(draw) for draw in draws]

    def _nearest(self, draw: Generate) -> Generated:
        caption = self._captions[(self._vectors @ self._encode([draw.prompt])[0]).argmax()]
        window = self._mocap.poses(caption.frames)
        pose = window[length(window.joints() - neutral().joints()).mean(-1).argmax()]
        return Generated(pose, draw.prompt, draw.seed, "retrieval", understood=caption.text)

    def _encode(self, texts: list[str]) -> Array:
        """Stock sentence vectors: the mean of the tokens, at length one."""
        encodings = self._tokenizer.encode_batch(texts)
        ids, mask = np.array([e.ids for e in encodings]), np.array([e.attention_mask for e in encodings])
        tokens = self._session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        return unit((tokens * mask[..., None]).sum(1))
