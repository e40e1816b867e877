using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Playtwin
{
    /// <summary>
    /// The outbox's copy on disk. Runs never append to the same file, so at worst a message is sent twice.
    /// </summary>
    internal sealed class Journal
    {
        /// <summary>On a good network detail is acknowledged sooner than this, and never touches the disk.</summary>
        private const int LiveDetailWaitMs = 250;
        private const int BacklogDetailWaitMs = 50;

        /// <summary>An event is saved at once, but the rest of a burst this much later.</summary>
        private const int LeastGapMs = 20;
        private const int MaxSegmentBytes = 256 * 1024;

        private readonly string _folder;
        private readonly string _session;
        private readonly Channel _channel;
        private readonly long _segmentBytes;
        private readonly HashSet<Segment> _toMark = new();
        private readonly Queue<string> _earlier = new();

        // Apart, so that one event does not keep dropped detail on the disk.
        private readonly Lane _essential = new(), _detail = new();
        private int _segments;
        private double _markMs;

        public Journal(string deviceFolder, string session, long maxOutboxBytes, Channel channel)
        {
            (_folder, _session, _channel) = (Path.Combine(deviceFolder, "outbox"), session, channel);
            _segmentBytes = Math.Clamp(maxOutboxBytes / 8, 4096, MaxSegmentBytes);
            Try(() =>
            {
                foreach (var file in Files.In(_folder)) _earlier.Enqueue(file);
            });
        }

        public bool IsRestored => _earlier.Count == 0;

        private double NowMs => _channel.Clock.RealMs;

        /// <summary>The next file of what earlier runs did not send, oldest first.</summary>
        public List<Outgoing> RestoreSome()
        {
            var messages = new List<Outgoing>();
            var file = _earlier.Dequeue();
            Try(() =>
            {
                if (!File.Exists(file)) return;
                // Under a new name, which tells a run that is still alive to append no more to it.
                var taken = Path.ChangeExtension(file, _session);
                File.Move(file, taken);
                var segment = new Segment(taken);
                messages = segment.Read(out var damaged);
                if (damaged > 0)
                    _channel.Lose(LossCause.Unreadable, "A damaged part of the stored outbox is discarded.", damaged);
                if (messages.Count == 0) _toMark.Add(segment);
            });
            return messages;
        }

        public void Add(Outgoing message)
        {
            var lane = message.Kind.IsDetail ? _detail : _essential;
            var waitMs = !message.Kind.IsDetail ? 0 : message.IsBacklog ? BacklogDetailWaitMs : LiveDetailWaitMs;
            lane.Unsaved.Add(message);
            lane.DueMs = Math.Min(lane.DueMs, Math.Max(NowMs + waitMs, lane.SavedMs + LeastGapMs));
        }

        public void Remove(Outgoing message)
        {
            if (message.Segment is not { } segment) return;
            segment.Release(message);
            _toMark.Add(segment);
        }

        public void Save(bool everything)
        {
            if (everything || NowMs >= _essential.DueMs) Save(_essential);
            if (everything || NowMs >= _detail.DueMs) Save(_detail);
            if (_toMark.Count == 0 || (!everything && NowMs < _markMs)) return;
            _markMs = NowMs + LeastGapMs;
            foreach (var segment in _toMark) Try(segment.WriteMarks);
            _toMark.Clear();
        }

        private void Save(Lane lane)
        {
            var unsaved = new Queue<Outgoing>(lane.Unsaved.Distinct().Where(message => !message.IsGone));
            lane.Unsaved.Clear();
            (lane.DueMs, lane.SavedMs) = (double.PositiveInfinity, NowMs);
            Try(() =>
            {
                while (unsaved.Count > 0)
                {
                    if (lane.Segment is not { IsOpen: true } || lane.Segment.Length >= _segmentBytes)
                        lane.Segment = NewSegment();
                    var some = new List<Outgoing>();
                    var room = _segmentBytes - lane.Segment.Length;
                    for (; room > 0 && unsaved.Count > 0; room -= some[^1].Payload.Length) some.Add(unsaved.Dequeue());
                    // If the disk is full, what is left of the file must not stay for good.
                    if (lane.Segment.Length == 0) _toMark.Add(lane.Segment);
                    lane.Segment.Append(some);
                }
            });
        }

        private Segment NewSegment()
        {
            Files.CreateFolder(_folder);
            return new Segment(
                Path.Combine(_folder, $"{_session}.{_segments++.ToString("D10", CultureInfo.InvariantCulture)}.own"));
        }

        private void Try(Action work)
        {
            // The cause names the file, and each new one would be another problem.
            if (Files.Try(work) is { } cause)
                _channel.Problem($"The outbox is kept in memory only ({cause}).", "outbox");
        }

        private sealed class Lane
        {
            public List<Outgoing> Unsaved { get; } = new();
            public Segment? Segment { get; set; }
            public double DueMs { get; set; } = double.PositiveInfinity;
            public double SavedMs { get; set; } = double.NegativeInfinity;
        }
    }
}
