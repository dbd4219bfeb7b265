import { addressEditor, drawPlace, readAddresses } from "../addresses.js";
import { confirmed, load, onPress } from "../lib/actions.js";
import { api } from "../lib/api.js";
import { fill, make, part } from "../lib/dom.js";
import { t } from "../lib/text.js";

const edit = addressEditor(refresh);

/** @param {import("../addresses.js").Address} address */
function drawAddress(address) {
  const remove = onPress(make("button", { className: "button quiet delete" }, t("address.delete")), async () => {
    if (!(await confirmed(t("address.confirm_delete")))) return;
    await api("DELETE", `/addresses/${address.id}`);
    await refresh();
  });
  const change = make("button", { className: "button quiet edit", onclick: () => edit(address) }, t("address.change"));
  return make("li", { className: "card row" }, drawPlace(address), make("span", { className: "actions" }, change, remove));
}

async function refresh() {
  const addresses = await readAddresses();
  fill(part("#addresses"), ...addresses.map(drawAddress));
  part(".empty").hidden = addresses.length > 0;
}

part("#add-address").addEventListener("click", () => edit());
load(refresh);
