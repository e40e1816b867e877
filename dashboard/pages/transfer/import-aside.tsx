import { notifications } from "@mantine/notifications";
import { ImportJob } from "./import-job.tsx";
import { dismiss, type Import, isRunning, useImports } from "./import-queue.ts";

/** Mantine cuts off a notification at 200 px. */
const MAX_HEIGHT_PX = 150;

/** Moves the imports that still run when the dialog closes into notifications, which stay to show how they ended. */
export function moveAside(ids: string[]): void {
  for (const job of useImports.getState().imports.filter(({ id }) => ids.includes(id))) {
    if (!isRunning(job)) dismiss(job.id);
    else showAside(job.id);
  }
}

function showAside(id: string): void {
  const job = (): Import | undefined => useImports.getState().imports.find((one) => one.id === id);
  const show = (method: "show" | "update", withCloseButton: boolean): void =>
    void notifications[method]({
      id,
      title: "Import",
      message: (
        <div style={{ maxHeight: MAX_HEIGHT_PX, overflowY: "auto" }}>
          <ImportJob id={id} />
        </div>
      ),
      autoClose: false,
      allowClose: withCloseButton,
      withCloseButton,
      closeButtonProps: { "aria-label": "Close" },
      onClose() {
        unsubscribe();
        dismiss(id);
      },
    });
  let canClose = false;
  const unsubscribe = useImports.subscribe(() => {
    const now = job();
    if (!now || canClose === !isRunning(now)) return;
    canClose = !canClose;
    show("update", canClose);
  });
  show("show", canClose);
}
