import importlib.util
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from rabbet import CompilationError, DbtRuntimeError, DbtUsageException, dbtRunner


def test_no_module_is_named_dbt():
    assert importlib.util.find_spec("dbt") is None


def test_a_build_gives_results_and_events(project, capsys):
    events = []
    outcome = dbtRunner(callbacks=[events.append]).invoke(["build"], vars={"free_minutes": 5}, write_json=False)
    assert (outcome.success, outcome.exception) == (True, None)
    trips = next(result for result in outcome.result if result.node.name == "trips")
    assert (trips.status, trips.node.config.materialized, trips.node.resource_type) == (
        "success",
        "incremental",
        "model",
    )
    assert trips.execution_time > 0 and trips.adapter_response["_message"] == trips.message
    assert [timing.name for timing in trips.timing] == ["compile", "execute"]
    assert "stg_trips" in trips.node.compiled_code and outcome.result.args.vars == {"free_minutes": 5}
    finished = [event.data.node_info.unique_id for event in events if event.info.name == "NodeFinished"]
    assert sorted(finished) == sorted(result.unique_id for result in outcome.result.results)
    assert "Done. PASS=" in capsys.readouterr().out
    assert not (project / "target/run_results.json").exists()


def test_each_command_has_its_result(project):
    (project / "models/sources.yml").write_text(
        "sources: [{name: raw, schema: main, tables: [{name: raw_trips, config: "
        "{loaded_at_field: \"timestamp '2020-01-01'\", freshness: {warn_after: {count: 1, period: day}}}}]}]"
    )
    (project / "macros/nothing.sql").write_text("{% macro nothing() %}{% endmacro %}")
    manifest = dbtRunner().invoke(["parse"]).result
    assert pickle.loads(pickle.dumps(manifest)).nodes["model.bike_share.trips"].depends_on.nodes

    def result(*args, **flags):
        outcome = dbtRunner(manifest=manifest).invoke(list(args), **flags)
        assert outcome.success, outcome.exception
        return outcome.result

    assert result("ls", select=["stg_trips", "trips"], resource_type="model", output="name") == ["stg_trips", "trips"]
    assert len(result("seed")) == 2
    assert result("compile", inline="select {{ 1 + 1 }}")[0].node.compiled_code == "select 2"
    assert result("show", inline="select 7 as n")[0].agate_table.rows == [(7,)]
    assert result("run-operation", "nothing")[0].status == "success"
    assert "seed.bike_share.raw_trips" in result("docs", "generate").nodes
    (source,) = result("source", "freshness")
    assert (source.status, source.node.name, source.max_loaded_at.year) == ("warn", "raw_trips", 2020)
    assert result("debug") is True
    assert [result("clean"), result("deps"), result("--version")] == [None] * 3
    with pytest.raises(TypeError, match="not supported"):
        manifest.nodes["model.bike_share.trips"].config.materialized = "view"


def test_a_failed_node_is_a_result_and_a_failed_command_an_exception(project):
    failed = dbtRunner().invoke(["run"])
    assert (failed.success, failed.exception) == (False, None)
    assert [result.status for result in failed.result] == ["error", "skipped", "skipped"]
    assert dbtRunner().invoke(["seed"], target_path="elsewhere").success
    assert [result.status for result in dbtRunner().invoke(["retry"]).result] == ["success"] * 3

    assert isinstance(dbtRunner().invoke(["run", "--no-such-flag"]).exception, DbtUsageException)
    assert type(dbtRunner().invoke(["run"], target="absent").exception) is DbtRuntimeError
    (project / "models/broken.sql").write_text("{{ ref('absent') }}")
    broken = dbtRunner().invoke(["run"])
    assert (broken.success, broken.result) == (False, None)
    assert isinstance(broken.exception, CompilationError) and "absent" in str(broken.exception)


def test_a_callback_that_raises_stops_the_run_and_its_python_model(project):
    (project / "models/slow.py").write_text(
        "def model(dbt, session):\n    print('asleep')\n    return __import__('time').sleep(1e6)"
    )

    def stop(event):
        if event.info.msg == "asleep":
            raise ValueError(event.info.pid)

    assert isinstance(dbtRunner(callbacks=[stop]).invoke(["run"], select="slow").exception, ValueError)
    assert dbtRunner().invoke(["seed"]).success


def test_threads_get_their_own_results(project):
    def compiled(number):
        return dbtRunner().invoke(["compile"], inline=f"select {number}").result[0].node.compiled_code

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(compiled, range(32))) == [f"select {number}" for number in range(32)]


def test_a_secret_reaches_no_callback_and_no_result(project, monkeypatch):
    monkeypatch.setenv("DBT_ENV_SECRET_KEY", "hunter2-hunter2")
    events = []
    outcome = dbtRunner(callbacks=[events.append]).invoke(["show"], inline="select 'hunter2-' || 'hunter2' as key")
    assert outcome.result[0].agate_table.rows == [("*****",)]
    assert "hunter2-hunter2" not in repr(events)
