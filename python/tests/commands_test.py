import _thread
import datetime
import gc
import json
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import planstep
from planstep._program import program

ENDLESS = {
    "cluster": {"nodes": {"count": 100, "vcores": 8}},
    "scheduler": "conservative",
    "workload": {
        "estimates": "perfect",
        "generate": {
            "jobs": 500_000,
            "arrivals": 1,
            "classes": {"vcores": 1, "count": 9, "duration": {"dist": "exponential", "mean": 999}},
        },
    },
}


def waits(result):
    jobs = result.jobs.set_index("id")
    return ((jobs.start_ms - jobs.submit_ms) // 1000).to_dict()


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("id").iloc[::-1],
        lambda frame: frame.iloc[[2, 0, 1]].astype({"user": "category", "cpus": "Int8", "duration": "float32"}),
        lambda frame: frame.assign(
            submit=pd.Timestamp("2024-03-01", tz="Europe/Paris") + pd.to_timedelta(frame.submit, "s"),
            duration=pd.to_timedelta(frame.duration, "s"),
            estimate=pd.to_timedelta(frame.estimate, "s"),
        ),
        lambda frame: frame.assign(duration=[100, "50s", 20.0]),
        lambda frame: frame.assign(submit=pd.period_range("2024-03-01", periods=3, freq="s").asfreq("ms", "start")),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).cast({"user": pl.Categorical}).lazy(),
        pa.table,
        lambda frame: pa.table(frame).to_reader(max_chunksize=1),
    ],
)
def test_every_kind_of_table_is_a_trace(three, convert):
    result = planstep.simulate(**three | {"trace": convert(three["trace"])}, scheduler="fcfs")
    assert waits(result) == {"a": 0, "b": 99, "c": 148}
    assert set(result.jobs.user) == {"u"}


def test_periods_are_times_and_intervals_are_text(three):
    hours = pd.period_range("2024-03-01", periods=3, freq="h")
    trace = three["trace"].assign(submit=pd.Categorical(hours), band=pd.cut([1, 5, 20], [0.5, 2.5, 8.5]))
    with pytest.warns(planstep.SimulationWarning, match="band"):
        jobs = planstep.simulate(**three | {"trace": trace}).jobs
    assert list(jobs.submit_ms) == [0, 3_600_000, 7_200_000]
    assert list(jobs.band.fillna("none")) == ["(0.5, 2.5]", "(2.5, 8.5]", "none"]


def test_a_replaced_result_does_not_show_the_tables_of_the_next(three, tmp_path):
    flags = three | {"out": tmp_path / "kept", "force": True, "no_charts": True}
    first = planstep.simulate(**flags, scheduler="fcfs")
    second = planstep.simulate(**flags, scheduler="fcfs", set={"scheduler.order": "shortest"})
    assert waits(second) == {"a": 0, "b": 119, "c": 98}
    for read in (lambda: first.jobs, first.explain):
        with pytest.raises(planstep.SimulationError, match="replaced"):
            read()


def test_the_summary_is_the_commands(three, tmp_path):
    three["trace"].to_csv(tmp_path / "jobs.csv", index=False)
    words = "run --trace jobs.csv --nodes 1 --node-size vcores=2 --set scheduler.order=shortest --no-charts --json"
    printed = json.loads(subprocess.check_output([program(), *words.split()], cwd=tmp_path))
    result = planstep.simulate(**three, set={"scheduler.order": "shortest"})
    assert result.summary["wait_s"] == printed["wait_s"] and printed["wait_s"]["max"] == 119
    assert planstep.load(tmp_path / "result-1").jobs.equals(result.jobs)


def test_a_dict_is_a_scenario_that_flags_override(three, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    three["trace"].to_csv("größe.csv", index=False)
    scenario = {"cluster": {"nodes": [{"vcores": np.int64(2)}]}, "workload": {"trace": "größe.csv"}, "step": 7.0}
    assert waits(planstep.simulate(scenario))["b"] == 104
    assert waits(planstep.simulate(scenario, step=datetime.timedelta(seconds=30)))["b"] == 119
    assert waits(planstep.simulate(scenario, step=np.timedelta64(30 * 10**9, "ns")))["b"] == 119


def test_a_lasting_result_reruns_and_a_temporary_one_goes(three, tmp_path):
    lasting = planstep.simulate(**three, out=tmp_path / "kept", no_charts=True)
    again = planstep.simulate(lasting.path / "scenario.yaml")
    assert again.jobs.equals(lasting.jobs)
    with pytest.raises(planstep.BadInput, match="--force"):
        planstep.simulate(**three, out=tmp_path / "kept")
    assert pickle.loads(pickle.dumps(lasting)).jobs.equals(lasting.jobs)
    with pytest.raises(TypeError, match="out="):
        pickle.dumps(again)
    folder = again.path
    del again, lasting
    gc.collect()
    assert not folder.exists() and (tmp_path / "kept/jobs.arrow").exists()


def test_a_result_explains_and_draws(three, tmp_path):
    three["trace"].loc[2, "id"] = "-c"
    result = planstep.simulate(**three)
    assert "Job -c" in result.explain("-c") and "default" in result.explain()
    assert "3 finished" in repr(result)
    assert {"jobs", "containers", "waits"} <= set(result.tables) and not hasattr(result, "job")
    chart = result.chart("utilization")
    chart.save(tmp_path / "figure.pdf")
    assert chart._repr_png_().startswith(b"\x89PNG") and (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "passed" in planstep.command("audit", result)


def test_bad_input_raises_the_commands_message(three, tmp_path):
    with pytest.raises(planstep.BadInput, match='"esy".*easy'):
        planstep.simulate(**three, scheduler="esy")
    with pytest.raises(ValueError, match="--shceduler"):
        planstep.simulate(**three, shceduler="easy")
    with pytest.raises(planstep.BadInput, match="scenario.*clutser"):
        planstep.simulate({"clutser": {}}, **three)
    with pytest.raises(planstep.BadInput, match="standard input"):
        planstep.simulate(trace="-")
    with pytest.raises(planstep.BadInput, match="no result"):
        planstep.load(tmp_path)
    with pytest.raises(TypeError, match="trace="):
        planstep.simulate(three["trace"])


def test_warnings_point_at_the_users_line(three):
    three["trace"].loc[1, "cpus"] = 3
    with pytest.warns(planstep.SimulationWarning, match="rejected") as caught:
        planstep.simulate(**three)
    assert caught[0].filename == __file__


def test_a_comparison_has_all_jobs_with_typed_keys(busy, tmp_path):
    vary = {"scheduler": ["fcfs", "easy"], "workload.load": np.array([0.5, 1]), "workload.split_gangs": [False, True]}
    study = planstep.compare(**busy, vary=vary, seeds=2, set={"workload.jitter": "1m"}, out=tmp_path / "s", no_charts=True)
    jobs = planstep.load(tmp_path / "s").jobs
    assert len(jobs) == 16 * 600
    assert [str(jobs[key].dtype) for key in [*vary, "seed"]] == ["category", "float64", "bool", "int64"]
    assert list(jobs.scheduler.cat.categories) == ["fcfs", "easy"]
    means = ((jobs.start_ms - jobs.submit_ms) / 1000).groupby([jobs.seed, jobs.variant], observed=True).mean()
    assert np.allclose(means, study.runs["wait_s.mean"]) and means.nunique() == 8
    assert study.result(3).summary["wait_s"]["mean"] == study.runs["wait_s.mean"][3]


def test_finished_results_can_be_compared(three):
    results = [planstep.simulate(**three, set={"scheduler.order": order}) for order in ("arrival", "shortest")]
    study = planstep.compare(results)
    assert list(study.runs["wait_s.max"]) == [148, 119] and study.jobs.variant.nunique() == 2


def test_varied_values_may_have_commas_or_be_maps(three):
    orders = planstep.compare(**three, vary={"scheduler.order": ["max(submit, 0)", "estimate"]})
    schedulers = planstep.compare(**three, vary={"scheduler": ["fifo", {"name": "fifo", "order": "estimate"}]})
    assert list(orders.runs["wait_s.max"]) == list(schedulers.runs["wait_s.max"]) == [148, 119]
    assert list(orders.runs["scheduler.order"]) == ["max(submit, 0)", "estimate"]


def test_progress_shows_and_an_interrupt_leaves_nothing(tmp_path, monkeypatch):
    shown = threading.Event()

    class Bar:
        n = 0

        def __init__(self, **_):
            pass

        def update(self, _):
            shown.set()

        def close(self):
            pass

    monkeypatch.setattr("tqdm.tqdm", Bar)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores interrupts
    threading.Thread(target=lambda: (shown.wait(60), _thread.interrupt_main())).start()
    with pytest.raises(KeyboardInterrupt):
        planstep.simulate(ENDLESS, out=tmp_path / "result")
    assert shown.is_set() and not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="it kills by a signal")
def test_the_simulator_ends_when_python_is_killed(tmp_path):
    script = f"""if True:
        import os, planstep, tqdm
        tqdm.tqdm = lambda **_: os.kill(os.getpid(), 9)
        planstep.simulate({ENDLESS}, out="result")"""
    # The simulator shares the script's standard error, so this returns only once both are gone.
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, timeout=60)
    assert ended.returncode == -9 and not list(tmp_path.iterdir())
