import logging

from dagster import AssetExecutionContext, AssetKey, materialize
from dagster_dbt import DbtCliResource, DbtProject, build_dbt_asset_selection, dbt_assets
from rabbet.dagster import use_rabbet

use_rabbet()


def prepared(folder):
    project = DbtProject(folder)
    project.preparer.prepare(project)
    return project


def test_a_selection_runs_with_its_checks_and_shows_skipped_work(project, caplog):
    project = prepared(project)

    @dbt_assets(manifest=project.manifest_path, select="+trips raw_stations")
    def trips(context: AssetExecutionContext, dbt: DbtCliResource):
        yield from dbt.cli(["build", "--skip-unchanged"], context=context).stream()

    def run():
        outcome = materialize([trips], resources={"dbt": DbtCliResource(project_dir=project)})
        built = {
            event.asset_key.path[-1]: event.materialization.metadata
            for event in outcome.get_asset_materialization_events()
        }
        return built, outcome.get_asset_check_evaluations()

    built, checks = run()
    assert {name: metadata["status"].value for name, metadata in built.items()} == dict.fromkeys(
        ["raw_stations", "raw_trips", "stg_trips", "trips"], "success"
    )
    assert checks and all(check.passed and "skip_reason" not in check.metadata for check in checks)
    run()
    built, checks = run()
    assert {(metadata["status"].value, metadata["skip_reason"].value) for metadata in built.values()} == {
        ("reused", "unchanged")
    }
    assert checks and all(check.passed and check.metadata["skip_reason"].value == "unchanged" for check in checks)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING and record.exc_info]


def test_a_whole_project_is_selected_from_by_path_and_by_selector(project):
    (project / "selectors.yml").write_text("selectors: [{name: seeds, definition: 'resource_type:seed'}]")
    project = prepared(project)

    @dbt_assets(manifest=project.manifest_path, project=project)
    def everything(): ...

    def selected(**selection):
        return build_dbt_asset_selection([everything], **selection).resolve([everything])

    assert len(everything.keys) == 6
    assert selected(dbt_select="path:models/marts", dbt_exclude="trips") == {AssetKey("station_days")}
    assert selected(dbt_selector="seeds") == {AssetKey("raw_trips"), AssetKey("raw_stations")}
