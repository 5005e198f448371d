"""`rademacher certify`."""

from dataclasses import replace

import click

from rademacher.cli.answering import FILE_OPTIONS, Answer, Request, answering
from rademacher.cli.class_names import classifier_choice, named_class
from rademacher.cli.help import GroupedCommand
from rademacher.cli.model_names import MODELS, ModelChoice, set_option, task_option
from rademacher.cli.options import confidence_option, draw_options, feature_options, row_options, time_option
from rademacher.cli.probe import warnings_as_notes
from rademacher.errors import import_extra


@click.command(cls=GroupedCommand, common="--target --task --metric")
@click.argument("file")
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--class",
    "class_names",
    type=classifier_choice,
    multiple=True,
    help="The class to search. Repeat it to pick among several by the bound.  [default: stumps]",
)
@click.option("--depth", type=int, metavar="D", help="Of trees: 1 or 2.  [default: 2]")
@click.option(
    "--model",
    type=ModelChoice(),
    metavar="NAME",
    help=f"Certify on held-out rows one of: {', '.join(MODELS)}.",
)
@set_option
@task_option
@click.option("--metric", metavar="NAME", help="Such as auc, f1 or mae.  [default: the error rate, or mse]")
@click.option("--positive", metavar="LABEL", help="The positive label.  [default: 1, yes]")
@click.option("--cap", type=float, metavar="LOSS", help="The most that one row's loss counts.")
@click.option("--unlabelled", metavar="FILE", help="Fresh rows, for a proof on the model fitted to all rows.")
@click.option("--cv", type=int, metavar="K", help="Folds for that model's bound; 0 for none.  [default: 5]")
@row_options("--id")
@time_option
@feature_options
@confidence_option
@draw_options
@answering
def certify(request: Request) -> Answer:
    """Fit a model or a readable rule, and prove a bound on its true error.

    \b
    rademacher certify data.csv --target y --model forest
    rademacher certify data.csv --target y --class stumps
    rademacher certify data.csv --target y --class stumps --class trees
    """
    from rademacher.questions.certify import certify

    if "model" in request.options:
        return _of_model(request)
    request.refuse(["settings", "task", "metric", "positive", "cap", "unlabelled", "cv"], "needs --model")
    names = dict.fromkeys(request.take("class_names", ["stumps"]))
    if "trees" not in names:
        request.refuse(["depth"], "needs --class trees")
    kinds = [named_class(name, **request.taken("depth") if name == "trees" else {}) for name in names]
    return Answer(certify(kinds, request.frame(), request.take("target"), **request.options))


def _of_model(request: Request) -> Answer:
    request.refuse(["class_names", "depth"], "does not go with --model")
    import_extra("sklearn", "sklearn")
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from rademacher.questions.certify import certify
    from rademacher.readers.frames import read_frame
    from rademacher.tables.examples import Examples

    reading = request.taken(*FILE_OPTIONS)
    frame = read_frame(request.files[0], **reading)
    target, kind = request.take("target"), MODELS[request.take("model")]
    estimator = kind.build(request, Examples(frame, request.options.get("where")).column(target, "--target"))
    if "unlabelled" in request.options:
        request.options["unlabelled"] = read_frame(request.take("unlabelled"), **reading)
    if request.options.get("cv") == 0:
        request.options["cv"] = None
    with warnings_as_notes():
        learner = make_pipeline(StandardScaler(), estimator) if kind.scaled else estimator
        found = certify(learner, frame, target, **request.options)
    return Answer(replace(found, name=type(estimator).__name__))
