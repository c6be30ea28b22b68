"""What we use of torch, transformers and accelerate that they do not promise to keep.

Most of these are looked up with a default, so if one moved, a run would only get slower, or miss a case.
Each failure names the part and the file that needs it.
"""

import inspect
from functools import reduce
from importlib import import_module

import accelerate
import pytest
import torch
import transformers
from torch import nn

import tiny
from grounded_bench_local.architectures import MIXED_WINDOW_TYPES, RECURRENT_LAYERS, TREE_TYPES
from grounded_bench_local.selective_outputs import last_cellwise
from test_architectures import CASES

IMPORTED = {
    "torch._dynamo.eval_frame:OptimizedModule": "wrappers.py",
    "torch.nn.modules.module:_global_forward_hooks": "fingerprint.py",
    "torch.nn.modules.module:_global_forward_pre_hooks": "fingerprint.py",
    "torch.utils.weak:WeakTensorKeyDictionary": "cpu.py",
    "transformers:AutoModelForCausalLM._model_mapping": "objects.py",
    "transformers:PreTrainedModel._supports_attention_backend": "attention.py",
    "transformers:PreTrainedModel._supports_sdpa": "objects.py",
    "transformers:PreTrainedConfig._attn_implementation": "attention.py",
    "transformers.cache_utils:LinearAttentionLayer.reorder_cache": "forking.py",
    "transformers.integrations.mistral.tokenizer:convert_tekken_tokenizer": "loading.py",
    "transformers.modeling_utils:ALL_ATTENTION_FUNCTIONS": "fingerprint.py",
    "transformers.quantizers.auto:AutoHfQuantizer.from_config": "sizes.py",
    "transformers.quantizers.base:HfQuantizer.validate_environment": "sizes.py",
    "transformers:Qwen2VLModel.get_rope_index": "scoring.py",
    "transformers:LlavaModel.get_image_features": "image_cache.py",
}
MODULE_STATE = ["_backward_hooks", "_backward_pre_hooks", "_forward_hooks", "_forward_pre_hooks"]
MODULE_STATE += ["_buffers", "_modules", "_parameters"]


def require(found, part, user):
    versions = ", ".join(f"{one.__name__} {one.__version__}" for one in (torch, transformers, accelerate))
    assert found, f"{part} has moved or changed in {versions}. {user} relies on it."


def skeleton(model_type):
    changes = next(changes for name, changes, _ in CASES.values() if name == model_type)
    sizes = {key: value for key, value in (tiny.SIZES | changes).items() if value is not None}
    with torch.device("meta"):
        return transformers.AutoModelForCausalLM.from_config(
            transformers.AutoConfig.for_model(model_type, **sizes)
        )


@pytest.mark.parametrize(("part", "user"), IMPORTED.items())
def test_a_name_is_where_it_was(part, user):
    module, _, path = part.partition(":")
    try:
        reduce(getattr, path.split("."), import_module(module))
    except (ImportError, AttributeError):
        require(False, part, user)


def test_onednn_takes_a_linear_layer():
    if torch.backends.mkl.is_available():
        for name in ("_linear_pointwise", "_reorder_linear_weight"):
            require(hasattr(torch.ops.mkldnn, name), f"mkldnn.{name}", "cpu.py")


def test_modules_keep_their_state_and_their_wrappers_where_they_did():
    layer = nn.Linear(1, 1)
    for name in MODULE_STATE:
        require(name in vars(layer), f"Module.{name}", "loan.py")
    require(hasattr(torch.compile(layer, backend="eager"), "_orig_mod"), "_orig_mod", "wrappers.py")
    layer.compile(backend="eager")
    require("_compiled_call_impl" in vars(layer), "Module._compiled_call_impl", "loan.py")
    compiled = torch.compile(layer.forward, backend="eager")
    require(hasattr(compiled, "_torchdynamo_orig_callable"), "_torchdynamo_orig_callable", "loan.py")
    hooked = accelerate.hooks.add_hook_to_module(nn.Linear(1, 1), accelerate.hooks.ModelHook())
    require("_old_forward" in vars(hooked), "accelerate's _old_forward", "precision.py")


@pytest.mark.parametrize(("model_type", "name"), RECURRENT_LAYERS.items())
def test_a_recurrent_layer_has_its_projections_and_takes_a_cache(model_type, name):
    layer = getattr(skeleton(model_type).get_decoder().layers[0], name, None)
    require(layer is not None, f"{model_type}'s {name}", "forking.py")
    linear = {key for key, part in layer.named_children() if isinstance(part, nn.Linear)}
    others = {key for key in linear if not key.startswith("in_proj")}
    require(linear > others == {"out_proj"}, f"{model_type}'s in_proj and out_proj", "forking.py")
    takes = inspect.signature(layer.forward).parameters
    require("cache" in takes and hasattr(layer, "layer_idx"), f"{model_type}'s layer cache", "forking.py")


def test_a_recurrent_cache_keeps_its_states_where_it_did():
    state = vars(transformers.cache_utils.LinearAttentionLayer())
    for name in ("conv_states", "recurrent_states"):
        require(isinstance(state.get(name), dict), f"LinearAttentionLayer.{name}", "forking.py")
    require("cumulative_length_linear" in state, "its cumulative_length_linear", "reply_cache.py")


def test_the_delta_rule_takes_a_chunk_size():
    """One that is ignored would do no harm but to the speed, so an impossible one is given."""
    layer, reached = skeleton("qwen3_5_text").model.layers[0].linear_attn.to_empty(device="cpu"), False
    try:
        layer(torch.zeros(1, 3, 32), chunk_size=0)
    except ZeroDivisionError:
        reached = True
    require(reached, "the delta rule's chunk_size", "forking.py")


def test_layers_say_their_type_and_llama_4_its_temperature():
    for model_type in MIXED_WINDOW_TYPES:
        config = transformers.AutoConfig.for_model(model_type)
        require(getattr(config, "layer_types", None), f"{model_type}'s layer_types", "layer_types.py")
    attention = skeleton("llama4_text").model.layers[0].self_attn
    for name in ("floor_scale", "use_rope", "q_proj", "attn_temperature_tuning", "attn_scale"):
        require(hasattr(attention, name), f"Llama 4's {name}", "layer_types.py")


def test_the_last_feed_forward_block_is_found():
    for model_type in TREE_TYPES - {"opt"}:  # OPT has no module for it.
        blocks = [part for part in last_cellwise(skeleton(model_type)) if not isinstance(part, nn.Linear)]
        require(blocks, f"{model_type}'s feed-forward block", "selective_outputs.py")
