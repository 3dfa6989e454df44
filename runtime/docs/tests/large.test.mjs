// The page of a project of 2,000 models.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, encloses, go, heading, photograph, project, serve, visit } from "./support.mjs";

test("at 2,000 models it draws what is in view, and all can be reached", async (t) => {
  const files = {};
  for (let n = 0; n < 2000; n++) {
    const layer = Math.floor(n / 100);
    const parents = layer ? [n - 100, (layer - 1) * 100 + ((n * 7 + 1) % 100)] : [];
    files[`models/layer_${layer}/m_${n}.sql`] = layer ? `select a.n + b.n as n from {{ ref('m_${parents[0]}') }} a, {{ ref('m_${parents[1]}') }} b` : "select 1 as n";
  }
  await visit(await serve(t, project("large", files, [])), async (page) => {
    const timed = async (label, step) => {
      const start = performance.now();
      await step();
      t.diagnostic(`${label}: ${Math.round(performance.now() - start)} ms`);
    };
    await timed("load", () => page.reload());
    assert.ok((await page.locator("*").count()) < 500);
    await timed("search", () => page.fill("#search", "m_"));
    assert.equal(await page.textContent("aside [role=status]"), "2,000 found");
    assert.equal(await page.locator("#entries a").count(), 200);
    await page.locator("#entries a").last().scrollIntoViewIfNeeded();
    await page.locator("#entries a").nth(399).waitFor();

    await page.fill("#search", "m_1999");
    await timed("model", () => page.keyboard.press("Enter").then(() => heading(page, "m_1999")));
    await timed("lineage", () => page.click("#views >> text=Lineage").then(() => heading(page, "Lineage")));
    assert.equal(await page.locator(".node").count(), 2004);
    await page.locator(".graph:not(.far)").waitFor();
    await photograph(page, "large");
    await page.getByRole("button", { name: "Fit" }).click();
    await photograph(page, "large-fit");
    const node = page.locator('.node[data-id="model.large.m_1050"] rect');
    await node.hover();
    for (let turn = 0; turn < 3; turn++) await page.mouse.wheel(0, -200);
    await page.locator(".graph:not(.far)").waitFor();
    const before = await node.boundingBox();
    await page.mouse.down();
    await timed("drag", () => page.mouse.move(before.x + before.width / 2 + 100, before.y + before.height / 2, { steps: 5 }));
    await page.mouse.up();
    assert.ok((await node.boundingBox()).x > before.x + 50);
    await node.click();
    await heading(page, "m_1050");

    await timed("selector", () => go(page, "#!/lineage?g_v=1&g_i=1+m_1050+1"));
    assert.equal((await drawn(page)).length, 5);
    await timed("column", () => go(page, "#!/column/model.large.m_1050/n"));
    const columns = await drawn(page);
    await page.setViewportSize({ width: 390, height: 800 });
    await go(page, "#!/lineage/model.large.m_1050");
    assert.deepEqual(columns, (await drawn(page)).map((id) => `${id}/n`).sort());
    assert.ok(encloses(await page.locator(".graph").boundingBox(), await node.boundingBox()));
    await photograph(page, "large-390");
  });
});
