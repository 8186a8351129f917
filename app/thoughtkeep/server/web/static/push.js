// Turning reminders on for this browser.
import { api } from "./api.js";
import { toast } from "./dom.js";
import { _ } from "./i18n.js";

const button = document.getElementById("subscribe");

async function subscribe() {
  // iOS only asks for permission straight after a tap.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(_("Notifications are blocked. Allow them for this site in your browser's settings."));
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier subscription may be bound to another account's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: button.dataset.key });
  const { endpoint, keys } = subscription.toJSON();
  await api("POST", "/api/push-subscriptions", { endpoint, keys });
  location.reload();
}

if (button && "PushManager" in window) {
  button.addEventListener("click", () => subscribe().catch((error) => toast(error.message, "error")));
} else if (button) {
  button.hidden = true;
  document.getElementById("no-push").hidden = false;
}
