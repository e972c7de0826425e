"""Downsample every head's weights to a thumbnail."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from gpt2viz.analysis.attention_matrix import AttentionMatrix

MAX_THUMBNAIL_SIZE = 32  # cells on each side
MAX_WORD_LEVEL_TOKENS = 128  # a longer text is pooled by token, so that typing reuses the earlier rows


def compute_thumbnails(matrix: AttentionMatrix) -> Tensor:
    """Return (layer, head, row, column). A cell holds the maximum of the weights that it covers."""
    layer_count, head_count, query_count, key_count = matrix.weights.shape
    if matrix.level == "word" and max(query_count, key_count) <= MAX_WORD_LEVEL_TOKENS:
        values = matrix.compute_all_heads(matrix.queries.positions)
        pooled = _pool_maximum(values.flatten(0, 1), 0, *map(_get_cell_size, values.shape[2:]))
        return pooled.unflatten(0, (layer_count, head_count))
    cell_height = _get_cell_size(query_count)
    cell_width = _get_cell_size(key_count)
    cache_key = cell_height, cell_width, matrix.drop_first, matrix.measure == "value-norm"
    shape = layer_count, head_count, math.ceil(query_count / cell_height), math.ceil(key_count / cell_width)
    thumbnails = torch.zeros(shape)
    for layer, blocks in enumerate(matrix.weights.layers):
        for block in blocks:
            cells = block.thumbnail_cache.get(cache_key)
            if cells is None:
                cells = _pool_maximum(
                    matrix.apply_measure(layer, block), block.start, cell_height, cell_width
                )
                block.thumbnail_cache.clear()
                block.thumbnail_cache[cache_key] = cells
            first_row = block.start // cell_height
            thumbnails[layer, :, first_row : first_row + cells.shape[1], : cells.shape[2]].clamp_min_(cells)
    return thumbnails[:, :, 1:, 1:] if matrix.drop_first and cell_height == 1 else thumbnails


def _get_cell_size(length: int) -> int:
    """A power of two, so that it rarely changes while a text grows."""
    return 2 ** max(0, math.ceil(math.log2(length / MAX_THUMBNAIL_SIZE)))


def _pool_maximum(weights: Tensor, start_row: int, cell_height: int, cell_width: int) -> Tensor:
    """Pool (head, row, key), whose first row is `start_row`, on a grid that is aligned to row 0."""
    if cell_height > 1:
        top_padding = start_row % cell_height
        bottom_padding = -(start_row + weights.shape[1]) % cell_height
        if top_padding or bottom_padding:
            weights = F.pad(weights, (0, 0, top_padding, bottom_padding))
        weights = weights.unflatten(1, (-1, cell_height)).amax(2)
    return F.max_pool1d(weights, cell_width, ceil_mode=True) if cell_width > 1 else weights.clone()
