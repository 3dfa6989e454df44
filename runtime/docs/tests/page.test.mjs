// What the page says, and how it is used, on small projects.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, encloses, fileOf, go, heading, node, photograph, project, rabbet, serve, settled, texts, visit, write } from "./support.mjs";

const LONG = "customer_lifetime_value_by_acquisition_channel_and";
const table = "{{ config(materialized='table') }}";
const properties = {
  sources: [{
    name: "app",
    schema: "landing_zone",
    tables: [{ name: "visits", columns: [{ name: "order_id", data_tests: [{ relationships: { arguments: { to: "ref('orders')", field: "order_id" } } }] }] }],
  }],
  models: [
    { name: "hidden_step", config: { docs: { show: false } } },
    {
      name: "visit_totals",
      description: "See [the notes](#notes).\n\n" + "Some text.\n\n".repeat(40) + "## Notes\n\nHere.",
      config: { alias: "rollup_of_visits", tags: ["nightly"], meta: { steward: "finance" } },
      columns: [
        { name: "minutes", config: { tags: ["sensitive"], meta: { unit: "wallclock" } }, data_tests: [{ accepted_values: { arguments: { values: [1] } } }] },
        { name: "order_id", data_tests: [{ accepted_values: { arguments: { values: [1] }, config: { severity: "warn" } } }] },
        { name: "ghost" },
      ],
    },
  ],
  exposures: [{ name: "board", label: "Quarterly Review", type: "dashboard", owner: { name: "Finance" }, depends_on: ["ref('visit_totals')"] }],
};
const cwd = project("site", {
  "models/site.yml": JSON.stringify(properties),
  "macros/minutes.sql": "{% macro in_minutes(column) %}{{ column }} // 60{% endmacro %}",
  "models/visits/stg_visits.sql": "select * from {{ source('app', 'visits') }}",
  "models/visits/hidden_step.sql": "select order_id, seconds from {{ ref('stg_visits') }} where not is_robot",
  "models/visits/inlined.sql": "{{ config(materialized='ephemeral') }} select order_id, {{ in_minutes('seconds') }} as minutes from {{ ref('stg_visits') }}",
  "models/visits/visit_totals.sql": `${table} select order_id, sum(seconds) as minutes from {{ ref('hidden_step') }} group by order_id`,
  [`models/${LONG}_week.sql`]: `${table} select order_id from {{ ref('inlined') }} where minutes > 0`,
  [`models/${LONG}_month.sql`]: "select minutes, stray.n from {{ ref('inlined') }}, landing_zone.stray",
  "models/slow.sql": `${table} select max(md5(range::text)) as n from range(2000000), {{ ref('product_sales') }}`,
  "models/broken.sql": "select amuont",
  "models/after.sql": "select * from {{ ref('broken') }}",
  "macros/land.sql": `{% macro land() %}{% do run_query("create schema landing_zone; create table landing_zone.stray as select 1 as n;
    create table landing_zone.visits as select 99 as order_id, 120 as seconds, false as is_robot") %}{% endmacro %}`,
}, ["run-operation land", "seed", "run", "build --exclude source:app,test_type:generic"]);
const open = (address, steps, width) => visit(fileOf(cwd, address), steps, width);
const again = (...commands) => [...commands, "docs generate"].map((command) => rabbet(cwd, command));
const TOTALS = "#!/model/model.site.visit_totals";

test("search leads to a model's columns, tests, code and neighbours", async (t) => {
  await visit(await serve(t, project("shop", {}, ["build"])), async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("sales_in");
    assert.deepEqual(await texts(page, "#entries a"), ["product_salescolumn"]);
    await page.fill("#search", "rises with");
    assert.deepEqual(await texts(page, "#entries a"), ["ordersdescription"]);
    await page.fill("#search", "Orders");
    await page.keyboard.press("Enter");
    await heading(page, "orders");

    const cells = page.locator("tr", { hasText: "Rises with each new order." }).locator("td");
    assert.deepEqual((await cells.allTextContents()).slice(0, 2), ["order_id", "integer"]);
    assert.deepEqual((await cells.locator("[data-outcome=done]").allTextContents()).sort(), ["not_null", "unique"]);
    await page.getByRole("button", { name: "Compiled" }).click();
    assert.match(await page.textContent(".code"), /select \* from "shop"."main"."stg_orders"/);

    const lefts = [];
    for (const id of ["seed.shop.raw_orders", "model.shop.stg_orders", "model.shop.orders", "model.shop.product_sales"]) {
      lefts.push((await page.locator(`.node[data-id="${id}"]`).boundingBox()).x);
    }
    assert.ok(lefts.every((x, place) => place === 0 || x > lefts[place - 1]));
    await page.click('.node[data-id="model.shop.product_sales"]');
    await heading(page, "product_sales");
    await page.goBack();
    await heading(page, "orders");
  });
});

test("the timeline marks skipped work and failures, whatever was compiled since", async (t) => {
  const files = { "models/broken.sql": "select amuont", "models/after.sql": "select * from {{ ref('broken') }}" };
  await visit(await serve(t, project("timed", files, ["build", "build", "docs generate"])), async (page) => {
    await page.getByRole("link", { name: "Last run", exact: true }).click();
    await heading(page, "Last run");
    const marked = (outcome) => texts(page, `.step:has(.bar[data-outcome=${outcome}]) > .entry`);
    assert.deepEqual([await marked("saved"), await marked("failed"), await marked("blocked")], [["orders"], ["broken"], ["after"]]);
    assert.match(await page.textContent(".step pre"), /amuont/);
    await page.getByRole("button", { name: "Work skipped 1" }).click();
    assert.deepEqual(await texts(page, ".step .badge"), ["skipped: empty source"]);
  });
});

test("descriptions are safe Markdown, other text is text, and the file works alone", async () => {
  const markup = "</script><img src=x onerror=console.log(1)><!--<script>";
  const description = `**Bold** ${markup}\n\n[run](javascript:console.log(2)) ![far](https://example.test/a.png)`;
  const model = { name: "odd", description, config: { tags: [markup], meta: { [markup]: markup } }, columns: [{ name: markup, description }] };
  const files = { "models/odd.sql": `select 1 as n -- ${markup}`, "models/odd.yml": JSON.stringify({ models: [model] }) };
  await visit(fileOf(project("odd", files, [])), async (page) => {
    await page.locator("#entries").getByRole("link", { name: "odd" }).click();
    await heading(page, "odd");
    assert.deepEqual(await texts(page, "main strong"), ["Bold", "Bold"]);
    assert.deepEqual(await texts(page, ".prose a"), ["far", "far"]);
    assert.equal(await page.locator("img, main script").count(), 0);
    assert.equal((await page.textContent("main")).split(markup).length - 1, 7);
  });
});

test("a source's failing test is on the source, and has a page", async () => {
  again("test");
  await open("#!/source/source.site.app.visits", async (page) => {
    assert.deepEqual(await texts(page, "header [data-outcome=failed]"), ["test failed"]);
    await page.getByRole("link", { name: "relationships", exact: true }).click();
    await page.locator("h1", { hasText: "source_relationships" }).waitFor();
    assert.match(page.url(), /#!\/test\/test\.site\./);
    assert.match(await page.textContent("dl"), /app\.visits.*order_id.*models\/site\.yml/);
    assert.match(await page.textContent(".code"), /"landing_zone"."visits"/);
    await photograph(page, "test");
    await go(page, "#!/model/model.site.orders");
    assert.equal(await page.locator("header [data-outcome=failed], td [data-outcome=failed]").count(), 0);
    await go(page, "#!/source_list/app");
    assert.deepEqual(await texts(page, "td .entry"), ["app.visits"]);
  });
});

test("a skipped model's failing test is marked, and the run says why and what it saved", async () => {
  const skipping = "build --skip-unchanged --exclude source:app,test_type:generic";
  again(skipping, skipping);
  await open("", async (page) => {
    assert.equal(await node(page, "model.site.visit_totals").locator(".outcome").textContent(), "test failed");
    assert.match(await page.textContent("section:has(h2:text('Needs attention'))"), /accepted_values_visit_totals_minutes__1visit_totalsfail/);
    await photograph(page, "overview");
    await go(page, TOTALS);
    assert.deepEqual(await texts(page, "header [data-outcome]"), ["skipped: unchanged", "test failed"]);
    assert.match(await page.textContent(".why"), /^Skipped because its code and all that it reads were unchanged. That saved \d/);
    await photograph(page, "model");
    await go(page, "#!/run");
    assert.match(await page.textContent(".savings"), /^Skipping .* of work, less .* on proof/);
    assert.equal(await page.textContent(".step:has(> a > span:text-is('after')) .why"), "Not run because broken failed.");
    const tint = (outcome) => page.locator(`pre[data-outcome=${outcome}]`).first().evaluate((it) => getComputedStyle(it).borderLeftColor);
    assert.notEqual(await tint("warned"), await tint("failed"));
    await photograph(page, "run");
  });
});

test("it says why a node ran, and that --fail-fast left one out", async () => {
  write(cwd, { "models/fresh.sql": `${table} select 1 as n` });
  again("run --skip-unchanged -s fresh");
  await open("#!/model/model.site.fresh", async (page) => assert.match(await page.textContent(".why"), /^Ran because \w/));
  again("run --fail-fast --threads 1 -s broken after+ fresh");
  await open("#!/model/model.site.fresh", async (page) => {
    assert.equal(await page.textContent(".why"), "Not run because --fail-fast stopped the run when broken failed.");
  });
});

test("the slowest come first", async () => {
  again("run");
  await open("", async (page) => {
    const slowest = await texts(page, ".step > .entry");
    const times = (await texts(page, ".took")).map((text) => parseFloat(text) * (text.endsWith("ms") ? 1 : 1000));
    assert.deepEqual([slowest[0], times], ["slow", times.toSorted((a, b) => b - a)]);
  });
});

test("selectors choose what ls does, through hidden models too", async () => {
  const selectors = ["source:app+", "+visit_totals", "1+visit_totals+1", "@stg_visits", "tag:nightly+", "visits.*", "site.visits", "stg_*",
    "path:models/visits", "models/visits/inlined.sql", "file:slow", "config.materialized:table,source:app.visits+", "+exposure:board",
    "config.meta.steward:finance broken+", "resource_type:seed+2", "package:this"];
  await open("#!/lineage", async (page) => {
    for (const selector of selectors) {
      const listed = rabbet(cwd, `ls -q --output json --output-keys unique_id -s ${selector} --exclude-resource-type test unit_test`).stdout;
      await page.fill("#select", selector);
      await page.keyboard.press("Enter");
      await page.waitForURL((url) => url.hash.endsWith(encodeURIComponent(selector)));
      await settled(page);
      assert.deepEqual(await drawn(page), listed.trim().split("\n").map((line) => JSON.parse(line).unique_id).sort(), selector);
    }
    await go(page, "#!/overview?g_v=1&g_i=%2Bvisit_totals&g_e=source:app");
    assert.deepEqual(await texts(page, ".node text:first-of-type"), ["stg_visits", "a hidden model", "visit_totals"]);
    await go(page, "#!/lineage?g_i=state:modified");
    assert.match(await page.textContent("main [role=status]"), /cannot select by state/);
    await go(page, "#!/lineage/model.site.absent");
    await heading(page, "Not found");
  });
});

test("a source's lineage opens at its left edge, with whole names and no button over a node", async () => {
  await open("#!/lineage/source.site.app.visits", async (page) => {
    await settled(page);
    assert.ok((await drawn(page)).includes("exposure.site.board"));
    const [frame, source, controls] = await Promise.all([".graph", ".node.focus", ".controls"].map((it) => page.locator(it).boundingBox()));
    assert.ok(encloses(frame, source) && source.x - frame.x < 40 && controls.y + controls.height <= frame.y + 1);
    const box = node(page, `model.site.${LONG}_month`);
    assert.equal(await box.locator("text").first().textContent(), `${LONG}_month`);
    assert.ok(encloses(await box.locator("rect").boundingBox(), await box.locator("text").first().boundingBox()));
    await page.fill("#search", LONG);
    assert.deepEqual(await page.locator("#entries span").evaluateAll((all) => all.map((it) => it.scrollWidth <= it.clientWidth)), [true, true]);
    await photograph(page, "lineage");
  });
});

test("a column leads to its lineage, with what is unknown and what only chooses rows", async () => {
  await open("#!/model/model.site.inlined", async (page) => {
    await page.getByRole("button", { name: "Compiled" }).click();
    assert.match(await page.textContent(".code"), /seconds \/\/ 60/);
    await page.getByRole("link", { name: "minutes", exact: true }).click();
    await heading(page, "inlined.minutes");
    const [month, week] = ["month", "week"].map((period) => `model.site.${LONG}_${period}`);
    const upstream = ["model.site.inlined/minutes", "model.site.stg_visits/seconds", "source.site.app.visits/seconds"];
    assert.deepEqual(await drawn(page), [`${month}/?`, `${month}/minutes`, `${week}/`, ...upstream]);
    assert.match(await node(page, `${week}/`).textContent(), /chooses its rows by it/);
    await photograph(page, "column");
    await go(page, `#!/column/${month}/n`);
    assert.match(await page.textContent(".doubt"), /landing_zone\.stray/);
    await go(page, `#!/column/${week}/order_id`);
    assert.deepEqual(await texts(page, ".choosers a"), ["inlined.minutes"]);
    await go(page, "#!/macro/macro.site.in_minutes");
    assert.deepEqual(await texts(page, "section:has(h2:text('Referenced by')) a"), ["inlined"]);
  });
});

test("search finds all that a node is known by, and its page shows it", async () => {
  await open(TOTALS, async (page) => {
    for (const [word, first] of [["rollup_of", "visit_totalsrelation"], ["landing_zone", "app.visitsrelation"], ["sensitive", "visit_totalstag"],
      ["quarterly", "boardproperty"], ["wallclock", "visit_totalsproperty"], ["2000000", "slowSQL"], ["source_relat", "source_relationships"]]) {
      await page.fill("#search", word);
      assert.ok((await texts(page, "#entries a"))[0]?.startsWith(first), word);
    }
    await page.fill("#search", "hidden_step");
    assert.deepEqual(await texts(page, "#entries a"), ["visit_totalsSQL"]);
    assert.match(await page.textContent("main"), /nightly.*rollup_of_visits.*finance.*sensitiveunit: wallclock/);
    assert.deepEqual(await texts(page, "td:has(.badge:text('not in the table')) code"), ["ghost"]);
    await page.getByRole("link", { name: "the notes" }).click();
    await heading(page, "visit_totals");
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "Notes");
  });
});

test("the keyboard alone reaches a node, and moves the graph", async () => {
  await open("#!/lineage", async (page) => {
    const focused = () => page.evaluate(() => document.activeElement.dataset.id ?? (document.activeElement.id || document.activeElement.textContent));
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    for (let tabs = 0; tabs < 8; tabs++) await page.keyboard.press("Tab");
    assert.match(await focused(), /^(seed|source|model)\./);
    for (const key of ["+", "+", "+"]) await page.keyboard.press(key);
    for (let tabs = 0; tabs < 12; tabs++) {
      await page.keyboard.press("Tab");
      const [frame, box] = [await page.locator(".graph").boundingBox(), await page.locator(".node:focus rect").boundingBox()];
      assert.ok(encloses(frame, { ...box, width: Math.min(box.width, 300) }), await focused());
    }
    const before = await page.locator(".node:focus").boundingBox();
    await page.keyboard.press("ArrowRight");
    assert.ok((await page.locator(".node:focus").boundingBox()).x < before.x - 50);

    await page.keyboard.press("/");
    await page.keyboard.type("visit");
    await page.keyboard.press("ArrowDown");
    assert.equal(await focused(), "visit_totals");
    await page.keyboard.press("Enter");
    await heading(page, "visit_totals");
    assert.equal(await focused(), "main");
  });
});

test("Back and a resize keep the filter, the scroll and the zoom", async () => {
  await open("#!/run", async (page) => {
    const andBack = async () => {
      await go(page, "#!/overview");
      await page.goBack();
      await settled(page);
    };
    await page.getByRole("button", { name: /^Failed/ }).click();
    await andBack();
    assert.deepEqual(await texts(page, ".step > .entry"), ["broken"]);
    await go(page, TOTALS);
    await page.locator("main").evaluate((main) => main.scrollTo(0, 700));
    await settled(page);
    await andBack();
    assert.equal(await page.locator("main").evaluate((main) => main.scrollTop), 700);
    await go(page, "#!/lineage?g_v=1&g_i=+visit_totals");
    await page.getByRole("button", { name: "Zoom in" }).click();
    const width = async () => Math.round((await node(page, "model.site.visit_totals").locator("rect").boundingBox()).width);
    const zoomed = await width();
    await andBack();
    await page.setViewportSize({ width: 1000, height: 600 });
    await settled(page);
    assert.deepEqual([await width(), await page.inputValue("#select")], [zoomed, "+visit_totals"]);
  });
});

for (const width of [390, 640]) {
  test(`at ${width} px nothing is cut or overlaps, and the sidebar closes`, async () => {
    await open("", async (page) => {
      for (const address of ["#!/overview", "#!/run", "#!/model/model.site.orders", "#!/column/model.site.inlined/minutes", "#!/lineage"]) {
        await go(page, address);
        assert.deepEqual(await page.locator("main, main :is(.badge, .entry, h1, .timeline)").evaluateAll(
          (all) => all.filter((it) => it.getBoundingClientRect().right > innerWidth || it.scrollWidth > it.clientWidth + 1).map((it) => it.textContent)), []);
        await photograph(page, `${width}-${address.split("/")[1]}`);
      }
      assert.ok((await page.locator(".graph").boundingBox()).height > 400);
      await page.getByRole("button", { name: "Menu" }).click();
      await photograph(page, `${width}-menu`);
      await page.getByRole("link", { name: "Last run", exact: true }).click();
      await heading(page, "Last run");
      assert.ok(await page.locator("#sidebar").isHidden());
      assert.ok(await page.locator(".ticks span").evaluateAll((all) => all.every((it) => it.scrollWidth <= it.clientWidth)));
    }, width);
  });
}

test("a model that does not compile is on a new page, with its error", async () => {
  write(cwd, { "models/fresh.sql": "select {{ 1 + none if execute }}" });
  assert.equal(again("run -s fresh").pop().status, 2);
  await open("#!/model/model.site.fresh", async (page) => {
    assert.match(await page.textContent(".complaint"), /Compilation Error in model fresh/);
    await go(page, "#!/run");
    assert.deepEqual(await texts(page, ".step > .entry"), ["fresh"]);
  });
});
