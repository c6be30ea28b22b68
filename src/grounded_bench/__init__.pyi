from .backend import Backend, BackendFactory, BackendSettings
from .cli.evaluate import evaluate
from .cli.study import run_study
from .data.pictures.finder import PictureFinder
from .data.pictures.picture import Picture
from .data.rows import Row, read_text
from .data.tables import Loader, read_table
from .errors import BenchError, first_line, unknown
from .grading.samples import Sample
from .hookspecs import hookimpl
from .registry import loader
from .requests import (
    Choice,
    Cloze,
    FirstTokens,
    Generate,
    Infill,
    OpenCloze,
    Passage,
    Ranking,
    Request,
    RequestError,
    Response,
    Sentence,
    Similarity,
    TokenScores,
)
from .results.frame import read_samples
from .run.config import RunConfig
from .run.plan import Plan
from .states import HiddenStates, WordStates
from .stats.grid import Grid, Metric
from .tasks.catalog import Catalog
from .tasks.dataset import known_hashes, load_dataset
from .tasks.files import read_yaml
from .tasks.items import Item
from .tasks.kind import Grade, Kind, Question, Variant, View
from .tasks.selection import Sampling
from .tasks.spec import BLIND, MetricSpec, TaskSpec
from .tasks.task import Task
from .tasks.templates import render, render_filled
from .tasks.trials import Trial, first_texts
from .truth import ROLES, Entity, Truths, WordTruth
from .validation import Schema

__all__ = [
    "BLIND",
    "ROLES",
    "Backend",
    "BackendFactory",
    "BackendSettings",
    "BenchError",
    "Catalog",
    "Choice",
    "Cloze",
    "Entity",
    "FirstTokens",
    "Generate",
    "Grade",
    "Grid",
    "HiddenStates",
    "Infill",
    "Item",
    "Kind",
    "Loader",
    "Metric",
    "MetricSpec",
    "OpenCloze",
    "Passage",
    "Picture",
    "PictureFinder",
    "Plan",
    "Question",
    "Ranking",
    "Request",
    "RequestError",
    "Response",
    "Row",
    "RunConfig",
    "Sample",
    "Sampling",
    "Schema",
    "Sentence",
    "Similarity",
    "Task",
    "TaskSpec",
    "TokenScores",
    "Trial",
    "Truths",
    "Variant",
    "View",
    "WordStates",
    "WordTruth",
    "evaluate",
    "first_line",
    "first_texts",
    "hookimpl",
    "known_hashes",
    "load_dataset",
    "loader",
    "read_samples",
    "read_table",
    "read_text",
    "read_yaml",
    "render",
    "render_filled",
    "run_study",
    "unknown",
]
