import collections
import math
import runpy
from pathlib import Path

import pytest

import planstep

EXAMPLES = Path(__file__).parent.parent.parent / "examples"
easy = runpy.run_path(str(EXAMPLES / "python/easy.py"))["schedule"]


def first_come(cluster):
    for request in cluster.waiting():
        cluster.grant(request, cluster.room(request))


def starts(result):
    return result.jobs.sort_values("job").start_ms.tolist()


def places(result):
    return result.containers.groupby(["job", "node", "start_ms"])["count"].sum().to_dict()


@pytest.mark.parametrize("estimator", ["limit", "last-two"])
def test_easy_in_python_is_the_built_in(busy, estimator):
    mine, built_in = (planstep.simulate(**busy, scheduler=s, estimator=estimator) for s in (easy, "easy"))
    assert starts(mine) == starts(built_in) != starts(planstep.simulate(**busy, scheduler="fcfs"))


@pytest.mark.parametrize("placer", ["spread", "random", lambda node: node.node])
def test_a_scheduler_lets_the_placer_choose(busy, placer):
    busy |= {"nodes": 4, "node_size": {"vcores": 16}}
    mine = planstep.simulate(**busy, scheduler=first_come, placer=placer)
    assert places(mine) == places(planstep.simulate(**busy, scheduler="fifo", placer=placer))
    assert places(mine) != places(planstep.simulate(**busy, scheduler="fifo"))


def test_a_grant_goes_to_the_preferred_places():
    stage = {"count": 2, "vcores": 1, "duration": 5, "estimate": 5, "places": [["n2"], ["n1"]]}
    scenario = {"cluster": {"nodes": {"count": 3, "vcores": 2}}, "workload": {"jobs": {"stages": stage}}}
    assert planstep.simulate(scenario, scheduler=first_come).summary["locality"]["node"] == 1


def test_a_scheduler_hears_of_ends_and_adds_figures(three):
    class Impatient:
        def __init__(self):
            self.heard, self.left = [], []

        def schedule(self, cluster):
            self.note(cluster)
            if cluster.now == 7000:
                cluster.preempt(cluster.running()[0])
            else:
                first_come(cluster)

        def note(self, cluster):
            self.heard += [(c.request.job.id, c.end, c.outcome) for c in cluster.ended]
            self.left += [job.id for job in cluster.left]

        def finish(self, cluster):
            self.note(cluster)
            cluster.figures |= {"ends": len(self.heard), "wait_s.mean": math.nan}

    policy = Impatient()
    summary = planstep.simulate(**three, scheduler=policy, step="7s").summary
    assert policy.heard == [
        ("a", 7000, "preempted"),
        ("a", 114000, "finished"),
        ("b", 169000, "finished"),
        ("c", 195000, "finished"),
    ]
    assert policy.left == ["a", "b", "c"]
    assert summary["policy"] == {"ends": 4, "wait_s": {"mean": None}} and summary["wait_s"]["max"] == 173


def test_only_with_room_leaves_out_steps_but_no_end(three):
    calls = []

    @planstep.only_with_room
    def policy(cluster):
        calls.append((cluster.now, [c.end for c in cluster.ended]))
        first_come(cluster)

    planstep.simulate(**three, scheduler=policy)
    assert calls == [(0, []), (100_000, [100_000]), (150_000, [150_000])]


@pytest.mark.parametrize(
    ("key", "formula", "function"),
    [
        ("scheduler.order", "-wait / estimate", lambda job: -job.wait / job.estimate),
        ("scheduler.order", "estimate * vcores", planstep.fixed(lambda job: job.estimate * job.vcores)),
        ("scheduler.order", "user == '3' ? 0 : deadline", lambda job: 0 if job.user == "3" else job.deadline),
        ("estimator", {"prediction": "max(last_run, 60)"}, lambda stage: max(stage.last_run, 60)),
    ],
)
def test_a_function_does_as_its_formula(busy, key, formula, function):
    busy["trace"] = busy["trace"][:150]
    by_function, by_formula = (planstep.simulate(**busy, scheduler="easy", set={key: v}) for v in (function, formula))
    assert starts(by_function) == starts(by_formula) != starts(planstep.simulate(**busy, scheduler="easy"))


@pytest.mark.filterwarnings("ignore::planstep.SimulationWarning")
@pytest.mark.parametrize(
    ("example", "key", "formula", "function"),
    [
        ("capacity", "scheduler.queue_order", "-used_memory", lambda queue: -queue.used_memory),
        ("fair", "scheduler.job_order", "-submit", lambda job: -job.submit),
        ("capacity", "preemption.victim_order", "start", lambda victim: victim.start),
    ],
)
def test_a_function_orders_queues_jobs_and_victims_under_yarns_schedulers(example, key, formula, function):
    def run(**settings):
        return places(planstep.simulate(EXAMPLES / f"{example}.yaml", set={"workload.first": 60, **settings}))

    assert run(**{key: function}) == run(**{key: formula}) != run()


def test_an_order_reads_attributes(three):
    three["trace"]["qos"] = ["low", None, "high"]
    with pytest.warns(planstep.SimulationWarning, match="qos"):
        result = planstep.simulate(**three, set={"scheduler.order": lambda job: job.attribute("qos") != "high"})
    assert starts(result) == [0, 120_000, 100_000]


class LastTwo:
    def __init__(self):
        self.runs = collections.defaultdict(list)

    def predict(self, stage):
        last = self.runs[stage.user][-2:]
        return min(sum(last) // 2, stage.estimate) if len(last) == 2 else stage.estimate

    def learn(self, stage, ran):
        self.runs[stage.user].append(ran)


def test_each_run_of_a_comparison_gets_a_fresh_object(busy):
    vary = {"estimator": ["last-two", LastTwo, LastTwo(), "limit"]}
    runs = planstep.compare(**busy, scheduler="easy", vary=vary, seeds=2).runs
    assert list(runs.estimator[:3]) == ["last-two", "python:LastTwo", "python:LastTwo-2"]
    assert (runs["wait_s.mean"] == runs["wait_s.mean"][0]).tolist() == [True, True, True, False] * 2


def test_an_object_and_its_method_are_one_copy_in_a_comparison(busy):
    class LeastServed(LastTwo):
        def key(self, job):
            return len(self.runs[job.user])

    policy = LeastServed()
    flags = busy | {"scheduler": "easy", "estimator": policy, "set": {"scheduler.order": policy.key}}
    compared = planstep.compare(**flags, seeds=2).runs["wait_s.mean"]
    assert list(compared) == [planstep.simulate(**flags).summary["wait_s"]["mean"]] * 2


def test_a_changed_function_is_never_resumed(three, tmp_path):
    def longest_wait(order):
        study = planstep.compare(**three, vary={"scheduler.order": [order]}, out=tmp_path / "study", no_charts=True)
        return study.runs["wait_s.max"][0]

    assert [longest_wait(lambda job: job.submit), longest_wait(lambda job: job.estimate)] == [148, 119]


def test_a_policys_figure_is_a_metric_of_a_comparison(three):
    def counting(cluster):
        cluster.figures["steps"] = cluster.figures.get("steps", 0) + int(cluster.options["by"])
        first_come(cluster)

    study = planstep.compare(**three, scheduler=counting, vary={"scheduler.options.by": [1, 10]}, metric="policy.steps")
    assert list(study.runs["policy.steps"]) == [6, 60]


@pytest.mark.parametrize("key", ["scheduler", "scheduler.order", "estimator"])
def test_an_exception_arrives_with_its_traceback(three, tmp_path, key):
    def faulty(_):
        return 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        planstep.simulate(**three, set={key: faulty}, out=tmp_path / "result")
    assert caught.traceback[-1].name == "faulty"
    assert [path.name for path in tmp_path.iterdir()] == ["result.inputs"]


def test_mistakes_in_an_order_are_named(three):
    with pytest.raises(AttributeError, match="'lenght'.*estimate"):
        planstep.simulate(**three, set={"scheduler.order": lambda job: job.lenght})
    with pytest.raises(TypeError, match="python:lambda returned None"):
        planstep.simulate(**three, set={"scheduler.order": lambda job: None})


def test_a_refused_decision_fails_its_run_alone(three):
    def greedy(cluster):
        for request in cluster.waiting():
            cluster.grant_on(request, [(cluster.nodes[0], 1)])

    with pytest.raises(planstep.SimulationError, match='python:greedy at 1s, job "b"') as caught:
        planstep.compare(**three, vary={"scheduler": [greedy, "fcfs"]})
    assert set(caught.value.result.jobs.scheduler) == {"fcfs"}
