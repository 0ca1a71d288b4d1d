import numpy as np
import pytest
import torch
from scipy import sparse
from torch import distributions, nn

from helpers import events_of, planted_rows
from tuitopic.api import Documents
from tuitopic.core.events import CurveEvent, TopicsEvent
from tuitopic_builtin.models import CtmOptions
from tuitopic_builtin.models.ctm import ZeroShotTM, _standardised
from tuitopic_builtin.models.prodlda import Batch, ProdLda


@pytest.mark.parametrize("reads_words", [False, True])
def test_the_sparse_loss_and_the_scores_equal_a_dense_networks(reads_words):
    generator = np.random.default_rng(0)
    counts, embeddings = generator.poisson(0.5, (12, 30)), generator.normal(size=(12, 8)).astype(np.float32)
    documents = Documents([""] * 30, sparse.csr_array(counts), embeddings)
    network = ProdLda(8, 30, 4, reads_words, CtmOptions(dropout=0.0))
    torch.manual_seed(1)
    ours = network.loss(Batch.of(documents, np.arange(12), "cpu"))

    bag = torch.tensor(counts).float()
    inputs, weight = torch.tensor(embeddings), network.first_weight
    if reads_words:
        inputs, weight = torch.hstack([inputs, bag]), torch.hstack([weight, network.words.T])
    hidden = nn.Sequential(nn.Softplus(), network.second, nn.Softplus())(inputs @ weight.T + network.first_bias)
    mean, log_variance = (
        nn.BatchNorm1d(4, affine=False)(head(hidden)) for head in (network.mean, network.log_variance)
    )
    posterior = distributions.Normal(mean, log_variance.exp().sqrt())
    torch.manual_seed(1)
    words = nn.BatchNorm1d(30, affine=False)(posterior.rsample().softmax(1) @ network.beta).softmax(1)
    theirs = distributions.kl_divergence(posterior, distributions.Normal(0, 1)).sum() - (bag * words.log()).sum()
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-5)
    theta = ZeroShotTM(CtmOptions()).transform(documents, _standardised(network.arrays(), documents)[1])
    np.testing.assert_allclose(theta, mean.softmax(1).detach(), atol=1e-4)


def test_it_streams_a_falling_loss_and_topics_and_trains_with_one_document_left_over(bench):
    bench.corpus(planted_rows(85))
    bench.project('name = "combined_tm"\ntopics = 4\nepochs = 30')
    folder = bench.fit().path
    curve = events_of(folder, CurveEvent)
    assert [point.step for point in curve] == list(range(1, 31))
    assert curve[-1].value < curve[0].value
    assert events_of(folder, TopicsEvent)[0].provisional


def test_patience_stops_early(bench):
    bench.corpus()
    bench.project('name = "zeroshot_tm"\ntopics = 4\nepochs = 2000\npatience = 3')
    run = bench.fit()
    losses = [point.value for point in events_of(run.path, CurveEvent)]
    assert np.argmin(losses) == len(losses) - 4
    assert f"after {len(losses)} epochs" in run.warnings[-1]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_gpu_that_is_not_there_is_refused(bench):
    bench.corpus()
    bench.project('name = "zeroshot_tm"\ndevice = "cuda"')
    assert "no cuda device" in bench.refusal()
