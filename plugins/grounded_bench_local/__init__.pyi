from .adapters import uses_adapter
from .architectures import reserved_positions
from .backend import EngineBackend, LocalBackend
from .batching import PADDED, TREE, Batch, Budget, by_size, tree_batches
from .chat import chat_context, close_reasoning
from .checkpoint import Checkpoint, find_checkpoint, hash_folder
from .engine import Engine, model_details
from .families import Causal, Family, Masked, family_of
from .forward import Forward, Layout
from .heads import Head, Labels, LabelWords, TrainedHead, WordLabels, Words
from .identity import PICTURE_LIBRARIES, scoring_identity
from .language_model import LanguageModelEngine
from .loading import ModelLoader, choose_device
from .memory import retry_on_oom
from .options import Options
from .probes import EncodedRequest, Input, Probe, Tokens
from .requests import AttentionKnockout, FineTuning, TunedInfill
from .scorer import Scorer
from .vocabulary import has_unknown, mark_unknown_tokens, read_as
from .word_encoder import WordEncoder
from .wrappers import is_transformers_model, takes_pictures

__all__ = [
    "PADDED",
    "PICTURE_LIBRARIES",
    "TREE",
    "AttentionKnockout",
    "Batch",
    "Budget",
    "Causal",
    "Checkpoint",
    "EncodedRequest",
    "Engine",
    "EngineBackend",
    "Family",
    "FineTuning",
    "Forward",
    "Head",
    "Input",
    "LabelWords",
    "Labels",
    "LanguageModelEngine",
    "Layout",
    "LocalBackend",
    "Masked",
    "ModelLoader",
    "Options",
    "Probe",
    "Scorer",
    "Tokens",
    "TrainedHead",
    "TunedInfill",
    "WordEncoder",
    "WordLabels",
    "Words",
    "by_size",
    "chat_context",
    "choose_device",
    "close_reasoning",
    "family_of",
    "find_checkpoint",
    "has_unknown",
    "hash_folder",
    "is_transformers_model",
    "mark_unknown_tokens",
    "model_details",
    "read_as",
    "reserved_positions",
    "retry_on_oom",
    "scoring_identity",
    "takes_pictures",
    "tree_batches",
    "uses_adapter",
]
