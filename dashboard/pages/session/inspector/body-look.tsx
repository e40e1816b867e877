import { Hourglass, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Color } from "three";
import type { BodyFrame } from "../../../../shared/kinds/physics/body-frame.ts";
import type { Shape } from "../../../../shared/kinds/scene.ts";
import { toReading } from "../../../../shared/values/reading.ts";
import type { LookOf, LookValues } from "../../../../shared/world/looks.ts";
import { plural } from "../../../ui/format.ts";
import { AssetNotes, Note, type UsedAsset } from "./asset-note.tsx";
import { capitalised, flatLookOf, lookNamed, sortOf } from "./body-names.ts";
import { formatPart, formatReading } from "./format-reading.ts";
import { Fact, ReadingText } from "./value-rows.tsx";

const MAX_MATERIALS = 8;

function sizeOf(shape: Shape, unit: string): string | undefined {
  const length = (value: number): string => `${formatPart(value)} ${unit}`;
  if ("height" in shape) return `radius ${length(shape.radius)}, height ${length(shape.height)}`;
  if ("radius" in shape) return `radius ${length(shape.radius)}`;
  if ("points" in shape) return plural(shape.points.length, "point");
  if ("indices" in shape) return plural(Math.floor(shape.indices.length / 3), "triangle");
  if (shape.size) return formatReading(toReading(shape.size), unit).replaceAll(", ", " × ");
  return "asset" in shape ? shape.asset.slice(0, 8) : undefined;
}

/** A look's colour is three linear numbers. */
function Swatch({ values }: { values: LookValues }): ReactNode {
  const { color } = values;
  if (!Array.isArray(color)) return null;
  return <ReadingText isColor reading={`#${new Color().fromArray(color).getHexString()}`} />;
}

function Material({ material }: { material: LookOf<"material"> }): ReactNode {
  const { model, values, maps = {}, approximates } = material;
  return (
    <>
      <Fact label="Material">
        <Swatch values={values} /> {[capitalised(model), ...Object.keys(maps)].join(", ")}
      </Fact>
      {approximates && (
        <Note icon={TriangleAlert} tone="warn">
          This material is approximated. {approximates}
        </Note>
      )}
    </>
  );
}

function FlatLook({ step, look }: { step: BodyFrame; look: LookOf<"flat"> }): ReactNode {
  const names = new Set(look.pieces.flatMap(({ texture }) => lookNamed(step, "texture", texture)?.assets ?? []));
  return (
    <>
      <Fact label="Drawn as">{look.kind}</Fact>
      {look.approximates && (
        <Note icon={TriangleAlert} tone="warn">
          It is approximated. {look.approximates}
        </Note>
      )}
      <AssetNotes assets={[...names].slice(0, MAX_MATERIALS).map((name) => ({ use: "image", name }))} />
    </>
  );
}

interface BodyLookProps {
  step: BodyFrame;
  slot: number;
  /** The scene's shape, for a body that has no look from a mirror. */
  shape?: Shape;
  unit: string;
}

/** What a body is drawn with, and why the twin's picture of it may differ from the game's. */
export function BodyLook({ step, slot, shape, unit }: BodyLookProps): ReactNode {
  const flat = flatLookOf(step, slot);
  if (flat) return <FlatLook step={step} look={flat} />;
  const name = step.roster[slot]?.shape;
  const [mesh, light] = [lookNamed(step, "mesh", name), lookNamed(step, "light", name)];
  if (light) {
    const { intensity } = light.values;
    return (
      <Fact label="Light">
        <Swatch values={light.values} /> {typeof intensity === "number" && `intensity ${formatPart(intensity)}`}
      </Fact>
    );
  }
  if (!mesh) {
    if (name === undefined) return null;
    if (!shape) {
      return (
        <Note icon={TriangleAlert} tone="warn">
          The scene has no shape of this name.
        </Note>
      );
    }
    return (
      <>
        <Fact label={capitalised(shape.type)}>{sizeOf(shape, unit)}</Fact>
        <AssetNotes assets={"asset" in shape ? [{ use: shape.type, name: shape.asset }] : []} />
      </>
    );
  }

  const geometry = lookNamed(step, "geometry", mesh.geometry);
  const materials = [...new Set([mesh.material].flat())]
    .slice(0, MAX_MATERIALS)
    .flatMap((one) => lookNamed(step, "material", one) ?? []);
  const assets: UsedAsset[] = materials.flatMap(({ maps = {} }) =>
    Object.entries(maps).flatMap(([map, texture]) =>
      (lookNamed(step, "texture", texture)?.assets ?? []).map((asset) => ({ use: `texture ${map}`, name: asset })),
    ),
  );
  if (geometry?.asset) assets.unshift({ use: "geometry", name: geometry.asset });
  const extent = [0, 1, 2].map((i) => (geometry?.bounds?.[i + 3] ?? 0) - (geometry?.bounds?.[i] ?? 0));
  return (
    <>
      <Fact label={sortOf(step, slot).name}>{geometry?.bounds && `${extent.map(formatPart).join(" × ")} ${unit}`}</Fact>
      {materials.map((material) => (
        <Material key={material.name} material={material} />
      ))}
      {!geometry?.asset && mesh.draw !== "sprite" && (
        <Note icon={Hourglass} tone="warn">
          The device had not sent its geometry by this moment, so it is drawn as a box.
        </Note>
      )}
      <AssetNotes assets={assets} />
    </>
  );
}
