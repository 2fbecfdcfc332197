"""From an RBM to the kernels' arrays, and back."""

import numpy as np

from rbmcli.backends.cpu import layout
from rbmcli.backends.cpu.gibbs.packed import UNIT_CODES, Packed, State, Visible
from rbmcli.backends.protocol import Bases
from rbmcli.core.arrays import Array
from rbmcli.core.limits import require_memory
from rbmcli.options.sampling import CHAINS
from rbmcli.units.rbm import RBM


def pack(rbm: RBM) -> Packed:
    spans = rbm.visible.spans()
    blocks = np.array(
        [(UNIT_CODES[b.name], at.start, at.stop, b.width) for b, at in spans], np.int64
    )
    base_bias = np.zeros(rbm.units) if rbm.base_bias is None else rbm.base_bias
    return Packed(
        to_hidden=layout.to_panels(rbm.weights, layout.whole_panels(rbm.units)),
        to_visible=layout.to_panels(rbm.weights.T, layout.whole_panels(rbm.hidden_units)),
        visible_bias=layout.padded(rbm.visible.bias),
        hidden_bias=layout.padded(rbm.hidden.bias),
        layer=Visible(blocks, layout.padded(rbm.visible.precisions), layout.padded(base_bias)),
        visible_units=layout.to_words(np.ones(rbm.units)),
        hidden_units=layout.to_words(np.ones(rbm.hidden_units)),
    )


def unpack(model: Packed, original: RBM) -> RBM:
    visible, hidden = original.weights.shape
    return original.with_parameters(
        weights=layout.from_panels(model.to_hidden, visible, hidden),
        visible_bias=model.visible_bias[:visible].copy(),
        hidden_bias=model.hidden_bias[:hidden].copy(),
        precisions=model.layer.precision[:visible],
    )


def new_state(model: Packed, keys: Array) -> State:
    """Chains at beta 1 with every unit off and free. Their fields are not yet computed."""
    count, units = len(keys), model.visible_bias.size + model.hidden_bias.size
    require_memory(8 * count * units, f"{count:,} chains", f"Lower {CHAINS}, or use fewer units.")
    return State(
        visible=layout.aligned_zeros(count, model.visible_bias.size),
        hidden=layout.aligned_zeros(count, model.hidden_bias.size),
        visible_field=layout.aligned_zeros(count, model.visible_bias.size),
        hidden_field=layout.aligned_zeros(count, model.hidden_bias.size),
        free=np.tile(model.visible_units, (count, 1)),
        keys=keys,
        betas=np.ones(count, np.float32),
        base_numbers=np.zeros(count, np.int64),
        visible_bases=model.layer.base_bias[None],
        base_precisions=layout.padded(model.layer.precision > 0)[None],
        hidden_bases=layout.aligned_zeros(1, model.hidden_bias.size),
    )


def with_bases(state: State, bases: Bases, units: int) -> State:
    """`units` counts the visible ones."""
    biases, precisions = bases.mixture.biases, bases.mixture.precisions
    return state._replace(
        base_numbers=bases.numbers.astype(np.int64),
        visible_bases=layout.padded(biases[:, :units]),
        base_precisions=layout.padded(precisions[:, :units]),
        hidden_bases=layout.padded(biases[:, units:]),
    )


def sweep_work(model: Packed) -> float:
    """Roughly the multiply-adds in a sweep of one chain, if a quarter of the units flip."""
    return model.to_hidden.size / 2 + 50 * (model.visible_bias.size + model.hidden_bias.size)
