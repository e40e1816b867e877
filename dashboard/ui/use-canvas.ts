import { type RefObject, useEffect, useRef } from "react";

/** Draws on a cleared canvas, in CSS pixels. */
export type Draw = (context: CanvasRenderingContext2D, width: number, height: number) => void;

/**
 * A ref for a canvas that CSS sizes. It is drawn, at most once a frame, after each render, each resize and each
 * change of `source`.
 */
export function useCanvas(
  draw: Draw,
  source?: { subscribe(listener: () => void): () => void },
): RefObject<HTMLCanvasElement | null> {
  const ref = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    const canvas = ref.current;
    const context = canvas?.getContext("2d");
    if (!canvas || !context) return;
    let size = { width: 0, height: 0 };
    let frame = 0;
    const paint = (): void => {
      frame = 0;
      const { width, height } = size;
      const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
      if (across === 0 || down === 0) return;
      if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
      context.reset();
      context.scale(across / width, down / height);
      draw(context, width, height);
    };
    // An observer reports once when it starts, which paints this render.
    const observer = new ResizeObserver(([entry]) => {
      size = entry?.contentRect ?? size;
      paint();
    });
    observer.observe(canvas);
    const unsubscribe = source?.subscribe(() => {
      frame ||= requestAnimationFrame(paint);
    });
    return () => {
      observer.disconnect();
      unsubscribe?.();
      cancelAnimationFrame(frame);
    };
  });

  return ref;
}
