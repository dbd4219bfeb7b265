import { report } from "../lib/actions.js";
import { Problem, refused, sleep } from "../lib/api.js";
import { admin } from "../ui/admin.js";

/**
 * Reads a route each second while the page is in view. It does not back off, since an outage is when it matters most.
 * @param {() => string} path
 * @param {(reply: any) => boolean | void} show It returns false to stop.
 * @param {(problem: Problem) => boolean | void} [failed] The same, for a failure.
 */
export async function eachSecond(path, show, failed) {
  for (;;) {
    const second = sleep(1000);
    try {
      if (show(await admin("GET", path())) === false) return;
    } catch (error) {
      if (!(error instanceof Problem) || refused(error, "unauthorized")) return report(error);
      if (failed?.(error) === false) return;
    }
    await second;
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
