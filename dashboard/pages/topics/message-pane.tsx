import { Anchor, Checkbox, SegmentedControl, Text } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { Download, FileCog } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { downloadPayload, type Inspected, inspectMessage, type MessageKey } from "../../../shared/api/topics.ts";
import { api, showError } from "../../data/api.ts";
import { Answer } from "../../ui/answer.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { onDemand } from "../../ui/on-demand.tsx";
import { saveFile } from "../../ui/save-file.ts";
import { FieldChart } from "./field-chart.tsx";
import { PayloadImage } from "./payload-image.tsx";
import { PayloadView } from "./payload-view.tsx";
import { PropertyList } from "./property-list.tsx";
import { ScreenPicture } from "./screen-picture.tsx";
import { compared, type Form, show } from "./shown-payload.ts";
import classes from "./topics.module.css";
import { useRead } from "./use-read.ts";

const FormatsDialog = onDemand(
  async () => (await import("./formats-dialog.tsx")).FormatsDialog,
  () => null,
);

function formsOf({ decoded }: Partial<Inspected> = {}): { value: Form; label: string }[] {
  const first = decoded?.format === "image" ? "Image" : decoded ? "Values" : "JSON";
  return [
    { value: "JSON", label: first },
    { value: "Text", label: "Text" },
    { value: "Hex", label: "Hex" },
  ];
}

const hasEnvelope = ({ decoded }: Inspected): boolean => decoded?.format === "image" && decoded.by === "topic";

function Picture(props: { name: string; message: Inspected }): ReactNode {
  return hasEnvelope(props.message) ? <ScreenPicture {...props} /> : <PayloadImage {...props} />;
}

async function download({ topic, time, id }: MessageKey, message?: Inspected): Promise<void> {
  const response = await api(downloadPayload, { body: { topic, time, id } });
  const address = URL.createObjectURL(await response.blob());
  const image = message?.id === id && !message.inflated && !hasEnvelope(message) ? message.decoded?.image : undefined;
  saveFile(address, `payload-${id}.${image?.replace("image/", "") ?? "bin"}`);
  URL.revokeObjectURL(address);
}

/** One message. `filter` is the history's filter, and a chart shows every topic that matches it. */
export function MessagePane({ row, filter, at }: { row: MessageKey; filter?: string; at?: number }): ReactNode {
  const { topic, time, id } = row;
  const answer = useRead(inspectMessage, { body: { topic, time, id } });
  const [form, setForm] = useSessionStorage<Form>({
    key: "payload-form",
    defaultValue: "JSON",
    getInitialValueInEffect: false,
  });
  const [diff, setDiff] = useSessionStorage({
    key: "payload-diff",
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const [chart, setChart] = useState<{ topic: string; field: string[] }>();
  /** The topic for which the dialog was opened. It is kept, since the history may move on behind the dialog. */
  const [formatOf, setFormatOf] = useState<string>();
  const { data } = answer;
  const isImage = form === "JSON" && !!data?.message.decoded?.image;
  const shown = useMemo(() => {
    const own = data && show(data.message, form);
    return own && diff && !isImage ? compared(own, data.previous, form) : own;
  }, [data, form, diff, isImage]);

  return (
    <>
      <header className={classes.head}>
        <SegmentedControl
          aria-label="Show as"
          data={formsOf(data?.message)}
          value={form}
          onChange={setForm}
          transitionDuration={0}
        />
        <Checkbox
          flex={1}
          label="Changes"
          title="Against the topic's previous message"
          checked={diff}
          onChange={(event) => setDiff(event.currentTarget.checked)}
        />
        <IconButton icon={FileCog} label="Payload formats" onClick={() => setFormatOf(topic)} />
        <IconButton
          icon={Download}
          label="Download the payload"
          onClick={() => download(row, data?.message).catch(showError)}
        />
      </header>
      <Answer query={answer}>
        {({ message, previous }) => (
          <>
            <PropertyList message={message} previous={diff ? previous : undefined} />
            {isImage ? (
              <section className={classes.images} aria-label="Content">
                {diff && previous?.decoded?.image && <Picture name="The previous image" message={previous} />}
                <Picture name="This image" message={message} />
              </section>
            ) : (
              <PayloadView lines={shown?.lines ?? []} onChart={(field) => setChart({ topic, field })} />
            )}
          </>
        )}
      </Answer>
      {!!shown?.notes.length && (
        <Text className={classes.note} c="dimmed" role="note">
          {shown.notes.join(" ")}{" "}
          {shown.wantsFormat && (
            <Anchor component="button" inherit underline="always" onClick={() => setFormatOf(topic)}>
              Set its format
            </Anchor>
          )}
        </Text>
      )}
      {chart && (
        <FieldChart
          key={JSON.stringify(chart)}
          topic={filter ?? "#"}
          including={chart.topic}
          field={chart.field}
          at={at}
          onClose={() => setChart(undefined)}
        />
      )}
      {formatOf !== undefined && <FormatsDialog topic={formatOf} onClose={() => setFormatOf(undefined)} />}
    </>
  );
}
