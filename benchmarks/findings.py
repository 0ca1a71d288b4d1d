"""Findings: false alarms and coverage on a real run, the sentiment model, and `effects` at a million rows."""

import argparse
import gzip
import json
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

import tuitopic
from coding import ASPECTS, Study
from common import AS_THE_PEERS, TUITOPIC, fit, measure, report, work_folder
from tuitopic.analysis.findings.answer import find_effects
from tuitopic.analysis.findings.tone import Side, passages_to_score, sentiment_sides
from tuitopic.core.records import Question
from tuitopic.settings.columns import Description
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.results import Results

ROOT = Path(__file__).parent.parent
SHUFFLES, PLANTED = 200, 1000
SURVEY_ROWS = 1500
SIDES = {"negative": Side.COMPLAINT, "positive": Side.PRAISE}
AT_SCALE = {
    "two groups": ["--by", "treated"],
    "200 groups": ["--by", "shop"],
    "a date": ["--by", "day"],
    "groups, a continuous control, clusters and weights": [
        *("--by", "region", "--control", "income", "--cluster", "customer", "--weight", "weight")
    ],
    "a rating, a continuous control and clusters": [
        "--outcome",
        "stars",
        "--control",
        "income",
        "--cluster",
        "customer",
    ],
    "yes or no, a continuous control": ["--outcome", "treated", "--control", "income"],
}


def with_columns(results: Results, stacked=False, **columns) -> Results:
    """In place of the run's own. Nothing is said of them, so they are understood as a user's would be."""
    corpus = results.record.corpus
    names = [*columns, *corpus.text_columns]
    corpus = corpus.model_copy(update={"columns": names, "roles": {}, "stacked": ["a", "b", "c"] * stacked})
    settings = results.record.settings.described(Description())
    record = results.record.model_copy(update={"corpus": corpus, "settings": settings})
    cells = zip(results.fitted.rows, *(np.asarray(own).tolist() for own in columns.values()), strict=True)
    rows = [row | dict(zip(columns, own, strict=True)) for row, *own in cells]
    return Results(replace(results.fitted, record=record, rows=rows))


def in_memory(project: Path) -> FittedModel:
    stored = tuitopic.load(fit(project).output["path"]).results.fitted
    fitted = FittedModel(**{field.name: getattr(stored, field.name) for field in fields(FittedModel)})
    return replace(fitted, rows=list(fitted.rows))


def designs(data: Path, folder: Path) -> None:
    """Random columns on the default themes of real answers, of which one person often gave several."""
    with gzip.open(data / "nhs-fft.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [{key: row[key] for key in ("text", "respondent")} for row in map(json.loads, file)]
    rows = sorted(rows, key=lambda row: row["respondent"])[::-1][:SURVEY_ROWS]
    (folder / "survey.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (project := folder / "survey.toml").write_text('metrics = []\n[corpus]\npath = "survey.jsonl"\ntext = "text"\n')
    results, generator, count = Results(in_memory(project)), np.random.default_rng(0), len(rows)
    real = np.unique([row["respondent"] for row in rows], return_inverse=True)[1]
    # Three answers a person, most of them on one theme, as where an answer runs on into the next box.
    stacked = np.argsort(np.argsort(results.assignments + count * (generator.random(count) < 0.2), kind="stable")) // 3
    options, days = np.array(["Bus", "Car", "Bicycle", "Walking", "Train"]), np.datetime64("2020-01-01")

    def groups(person):
        return generator.choice(["A", "B", "C"], count, p=[0.6, 0.3, 0.1])[person]

    cases = {
        "stacked answers": lambda: {"stacked": True, "respondent": stacked, "x": groups(stacked)},
        "repeated ids, the survey's own": lambda: {"id": real, "x": groups(real)},
        "repeated ids, mostly on one theme": lambda: {"id": stacked, "x": groups(stacked)},
        "weights": lambda: {"wt": generator.lognormal(-0.5, 1, count), "x": groups(np.arange(count))},
        "tick boxes": lambda: {"x": [", ".join(options[generator.random(5) < 0.35]) for _ in rows]},
        "heavy-tailed counts": lambda: {"x": generator.pareto(1, count).astype(int)},
        "mildly skewed counts": lambda: {"x": generator.negative_binomial(2, 0.2, count)},
        "dates, with repeated ids": lambda: {
            "id": stacked,
            "x": (days + generator.integers(1500, size=count))[stacked].astype(str),
        },
    }
    for name, columns in cases.items():
        answers = (find_effects(with_columns(results, **columns()), Question(by="x")) for _ in range(SHUFFLES))
        share = np.mean([bool(answer.findings) for answer in answers])
        report(f"Random columns with a finding: {name}", f"{share:.1%}", "≤ 6%", share <= 0.06)


def chance(folder: Path) -> None:
    """On the example's themes."""
    (project := folder / "example.toml").write_text((ROOT / "example.toml").read_text().partition("[[model]]  #")[0])
    fitted = in_memory(project)
    results, generator = Results(fitted), np.random.default_rng(0)
    columns = {name: [row[name] for row in fitted.rows] for name in ("party", "president", "date")}
    columns["a rating"] = generator.choice(5, len(fitted.rows), p=[0.05, 0.05, 0.1, 0.2, 0.6])
    for name, cells in columns.items():
        question = Question(outcome="x") if name == "a rating" else Question(by="x")
        shuffles = (with_columns(results, x=generator.permutation(cells)) for _ in range(SHUFFLES))
        share = np.mean([bool(find_effects(shuffled, question).findings) for shuffled in shuffles])
        report(f"Shuffles of {name} with a finding", f"{share:.1%}", "≤ 7%", share <= 0.07)
    by_group, by_rating = [], []
    for topic in generator.integers(len(results.topics), size=PLANTED).tolist():
        has_topic = results.assignments == topic
        ratings = (3.5 - has_topic + generator.normal(size=len(has_topic))).round(2)
        effect = find_effects(with_columns(results, x=ratings), Question(outcome="x")).effects[topic]
        by_rating.append(effect.low <= -1 <= effect.high)
        # Rows are drawn afresh, as the interval is also about how many of them have the topic.
        share, drawn = has_topic.mean(), generator.integers(len(has_topic), size=len(has_topic))
        treated = generator.random(len(drawn)) < np.where(has_topic[drawn], 0.7, 0.4)
        overall = 0.7 * share + 0.4 * (1 - share)
        truth = 0.7 * share / overall - 0.3 * share / (1 - overall)
        resampled = with_columns(Results(replace(fitted, assignments=results.assignments[drawn])), x=treated)
        effect = find_effects(resampled, Question(by="x")).effects[topic]
        by_group.append(effect.low <= truth <= effect.high)
    for name, covered in (("a group", np.mean(by_group)), ("a rating", np.mean(by_rating))):
        report(
            f"Intervals that cover the effect planted for {name}", f"{covered:.1%}", "92–98%", 0.92 <= covered <= 0.98
        )


def tone(study: Study) -> None:
    """Against people's labels of each aspect's tone, wherever the codebook found that aspect."""
    run = study.fit([{"name": name, "description": about} for name, about in ASPECTS.items()], multiple=True)
    measured = measure(TUITOPIC, "tone", run.path, "--sentiment", "--json")
    with gzip.open(study.path, "rt", encoding="utf-8") as file:
        truth = [
            dict(zip(row["label"].split("; "), row["tone"].split("; "), strict=True)) for row in map(json.loads, file)
        ]
    scores = tuitopic.load(run.path).results.extras.sentiment.by_passage
    names, pairs = list(ASPECTS), Counter()
    for row, start, stop in passages_to_score(run.results):
        mentions = run.results.row_scores.mentions_of(row)
        for mention in (each for each in mentions if len(mentions) == 1 or (each.start, each.stop) == (start, stop)):
            if given := truth[row].get(names[mention.topic]):
                pairs[given, Side(int(sentiment_sides(np.array(scores[row, start, stop]))))] += 1
    polar = {pair: count for pair, count in pairs.items() if pair[0] in SIDES}
    right, mixed = (
        sum(polar.get((given, SIDES[given] if side is None else side), 0) for given in SIDES)
        for side in (None, Side.MIXED)
    )
    total, neutral = sum(polar.values()), sum(count for (given, _), count in pairs.items() if given == "neutral")
    report(f"Of {total:,} positive or negative aspects", f"{right / total:.1%} right, {mixed / total:.1%} called mixed")
    report(f"Of {neutral:,} neutral aspects", f"{pairs['neutral', Side.MIXED] / neutral:.0%} called mixed")
    for row in measured.output["tone"]:
        given = [each[row["name"]] for each in truth if row["name"] in each]
        ours, theirs = row["complaint"] / row["documents"], given.count("negative") / len(given)
        report(f"Complaints about {row['name']}", f"{ours:.0%}, where people found {theirs:.0%}")
    report("The whole command", f"{measured.seconds:.0f} s for {len(scores):,} passages")


def large_run(study: Study, size: int) -> str:
    generator, folder = np.random.default_rng(0), study.folder / str(size)
    if not (project := folder / "project.toml").exists():
        folder.mkdir()
        with (folder / "rows.csv").open("w", encoding="utf-8") as file:
            file.write("text,treated,region,shop,customer,stars,income,weight,day\n")
            texts = [text.replace('"', "") for text in study.texts]
            for text, *draws in zip(generator.choice(len(texts), size), *generator.random((8, size)), strict=True):
                treated, region, shop, customer, stars, income, weight, day = draws
                file.write(
                    f'"{texts[text]}",{int(2 * treated)},r{int(8 * region)},s{int(200 * shop)},c{int(5000 * customer)},'
                    f"{1 + int(5 * stars)}/5,{income:.8f},{0.5 + weight:.3f},"
                    f"{np.datetime64(19000 + int(900 * day), 'D')}\n"
                )
        corpus = 'path = "rows.csv"\ntext = "text"\ndate = "day"\ntrain = 0.02'
        project.write_text(f'metrics = []\n[corpus]\n{corpus}\n{AS_THE_PEERS}[[model]]\nname = "nmf"\ntopics = 20\n')
        fit(project)
    return str(project)


def scale(study: Study) -> None:
    projects = [large_run(study, size) for size in (100_000, 1_000_000)]
    for name, flags in AT_SCALE.items():
        small, large = (measure(TUITOPIC, "effects", project, *flags, "--json") for project in projects)
        ratio, gigabytes = large.seconds / small.seconds, large.peak_bytes / 1e9
        result = f"{small.seconds:.1f} s, and {large.seconds:.1f} s at a million: {ratio:.1f}×, {gigabytes:.2f} GB"
        report(name, result, "≤ 12×, ≤ 2 GB", ratio <= 12 and gigabytes <= 2)


def main() -> None:
    parts = ["chance", "designs", "tone", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with semeval-restaurants.jsonl.gz and nhs-fft.jsonl.gz")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--folder", type=Path, help="keep the projects here; a warm folder saves the fits")
    arguments = parser.parse_args()
    folder = work_folder(arguments)
    study = Study(arguments.data.resolve(), "semeval-restaurants", folder)
    if "chance" in arguments.parts:
        chance(folder)
    if "designs" in arguments.parts:
        designs(arguments.data, folder)
    if "tone" in arguments.parts:
        tone(study)
    if "scale" in arguments.parts:
        scale(study)


if __name__ == "__main__":
    main()
