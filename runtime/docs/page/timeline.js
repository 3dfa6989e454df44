// The last run: when each node ran, and which work was left out.

/** @type {[Outcome, string][]} */
const OUTCOME_NAMES = [["done", "Succeeded"], ["saved", "Work skipped"], ["warned", "Warned"], ["failed", "Failed"], ["blocked", "Not run"]];

/** @type {Record<string, string>} */
const SKIP_REASONS = {
  unchanged: "its code and all that it reads were unchanged",
  empty_source: "its query had no new rows",
  fresh: "its copy was fresh",
};

/** @type {(id: string) => HTMLElement} */
const stepName = (id) => {
  const entry = entryById.get(id);
  return entry ? linkTo(entry) : html("span", { class: "entry" }, html("i"), html("span", {}, id.split(".").slice(2).join(".")));
};

/**
 * Why it ran, was skipped or was not run.
 * @type {(step: Step) => Child}
 */
const explanation = ({ status, skip_reason: skip, reason, blocked_by: cause, seconds_saved: saved }) => {
  const lead = status === "skipped" ? "Not run" : skip ? "Skipped" : "Ran";
  const said = skip ? (SKIP_REASONS[skip] ?? skip) : reason;
  if (!said && !cause) return null;
  return html("p", { class: "why" }, `${lead} because `, said, said && cause && " when ", cause && [stepName(cause), " failed"], ".",
    saved !== null && ` That saved ${duration(saved)}.`);
};

/** @type {(step: Step) => Child} */
const complaint = (step) =>
  ["failed", "warned"].includes(outcomeOf(step)) && step.message && html("pre", { class: "complaint", "data-outcome": outcomeOf(step) }, step.message);

/** @type {(steps: Step[]) => { start: number, seconds: number }} */
const spanOf = (steps) => {
  const start = steps.reduce((first, step) => Math.min(first, step.start), Infinity);
  return { start, seconds: steps.reduce((last, step) => Math.max(last, step.start + step.seconds - start), 0.001) };
};

/** @type {(steps: Step[], whole: Step[]) => HTMLElement} */
const drawTimeline = (steps, whole) => {
  // A reason that most nodes share would only crowd the list.
  const isCommon = (/** @type {Step} */ step) => step.status !== "skipped" && step.reason?.includes("--skip-unchanged was off");
  const span = spanOf(whole);
  /** @type {(seconds: number) => string} */
  const share = (seconds) => `${(100 * seconds) / span.seconds}%`;
  const ticks = [0, 0.25, 0.5, 0.75].map((part) => html("span", {}, duration(part * span.seconds)));
  const axis = html("div", { class: "step axis" }, html("span"), html("div", { class: "ticks" }, ticks));
  return appendLazily(html("div", { class: "timeline card" }, axis), steps, (step) => {
    const outcome = outcomeOf(step);
    const bar = html("div", { class: "bar", "data-outcome": outcome, title: step.message ?? "" });
    Object.assign(bar.style, { left: share(step.start - span.start), width: share(step.seconds) });
    return html("div", { class: "step" },
      stepName(step.id),
      html("div", { class: "track" }, bar),
      html("span", { class: "took" }, duration(step.seconds)),
      outcomeBadge(step.id),
      !isCommon(step) && explanation(step),
      complaint(step));
  });
};

/** @type {(run: LastRun) => string} */
const runSummary = (run) => `rabbet ${run.command} · ${localTime(run.started_at)} · ${duration(spanOf(run.steps).seconds)}`;

/** @type {(run: LastRun) => Child} */
const savings = ({ steps }) => {
  const saved = steps.reduce((sum, step) => sum + (step.seconds_saved ?? 0), 0);
  const proof = steps.reduce((sum, step) => sum + (step.seconds_on_proof ?? 0), 0);
  const net = saved >= proof ? `saved ${duration(saved - proof)}` : `cost ${duration(proof - saved)} more than it saved`;
  return proof > 0 && html("p", { class: "savings" }, `Skipping ${net}: ${duration(saved)} of work, less ${duration(proof)} on proof.`);
};

/** @type {() => HTMLElement} */
const runView = () => {
  const run = content.last_run;
  if (!run) return notice("Last run", "None is recorded. Run rabbet build, and then rabbet docs generate.");
  const steps = [...run.steps].sort((a, b) => a.start - b.start);
  const byOutcome = groupBy(steps, (step) => [outcomeOf(step)]);
  /** @type {[string, Step[]][]} */
  const choices = [["All", steps], ["Slowest first", [...steps].sort((a, b) => b.seconds - a.seconds)]];
  for (const [outcome, name] of OUTCOME_NAMES) {
    const matching = byOutcome.get(outcome);
    if (matching) choices.push([`${name} ${matching.length}`, matching]);
  }
  return html("article", {}, html("h1", {}, "Last run"), aside(runSummary(run)), savings(run),
    tabs(choices.map(([label, chosen]) => [label, () => drawTimeline(chosen, steps)])));
};
