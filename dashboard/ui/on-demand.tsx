import { type ComponentType, type FunctionComponent, type ReactNode, useEffect, useState } from "react";
import { Loading } from "./answer.tsx";

/** It grows as code arrives that has such components of its own. */
const fetchers: (() => Promise<unknown>)[] = [];

/** One component at a time, so that a click never waits behind much of it. The first failure ends it. */
export async function fetchAllCode(signal: AbortSignal): Promise<void> {
  try {
    for (const fetchCode of fetchers) if (!signal.aborted) await fetchCode();
  } catch {
    // It is reported when the component is shown.
  }
}

/**
 * A component whose code is fetched when it is first shown. React's `lazy` is not used, because Suspense keeps its
 * fallback up for 300 ms, and a nearby console delivers the code in a tenth of that.
 */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  Waiting: ComponentType<NoInfer<Props>> = Loading,
): FunctionComponent<Props> & { preload(): void } {
  let loaded: ComponentType<Props> | undefined;
  const fetchCode = async (): Promise<ComponentType<Props>> => {
    loaded ??= await load();
    return loaded;
  };
  fetchers.push(fetchCode);
  // A failure is reported when the component is shown.
  OnDemand.preload = (): void => void fetchCode().catch(() => {});
  function OnDemand(props: Props): ReactNode {
    const [{ View, error }, setState] = useState<{ View?: ComponentType<Props>; error?: Error }>({ View: loaded });
    // Start now, since an effect would fetch only after the rest of the page has rendered.
    if (!View && !error) OnDemand.preload();
    useEffect(() => {
      if (View) return;
      fetchCode().then(
        (component) => setState({ View: component }),
        (error) => setState({ error }),
      );
    }, [View]);
    if (error) throw error;
    return View ? <View {...props} /> : <Waiting {...props} />;
  }
  return OnDemand;
}
