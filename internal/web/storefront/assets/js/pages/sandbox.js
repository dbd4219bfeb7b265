import { onPress } from "../lib/actions.js";
import { persist, send } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { link } from "../lib/text.js";

const button = find("#sandbox-pay", HTMLButtonElement);

onPress(button, async () => {
  const receipt = await persist(() => send("POST", button.dataset.url ?? ""));
  location.replace(link(`/orders/${receipt.order_id}`));
});
