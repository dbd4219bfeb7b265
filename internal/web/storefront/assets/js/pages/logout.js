import { onPress } from "../lib/actions.js";
import { api, refused } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { moveOn, returnURL } from "../session.js";

onPress(find("#logout", HTMLButtonElement), async () => {
  await api("POST", "/logout").catch((error) => {
    if (!refused(error, "unauthorized")) throw error;
  });
  moveOn(returnURL());
});
