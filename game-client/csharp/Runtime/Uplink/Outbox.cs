using System.Collections.Generic;
using System.Linq;

namespace Playtwin
{
    /// <summary>Decides what is sent next, and what goes when there is no room.</summary>
    internal sealed class Outbox
    {
        /// <summary>What a message costs in memory beside its payload, roughly.</summary>
        public const int OverheadBytes = 160;

        /// <summary>
        /// This much unsent detail, about three seconds' worth, means that the network is slower than the game.
        /// </summary>
        private const int MaxLiveDetail = 32;

        private readonly long _maxBytes;
        private readonly Journal? _journal;
        private readonly Losses _lost;
        private readonly Lane _essential = new(), _detail = new();
        private readonly Dictionary<Kind, Outgoing> _latest = new();
        private readonly Dictionary<Kind, long> _keyframeSerials = new();

        /// <summary>The streams whose newest batch was dropped, until their next keyframe.</summary>
        private readonly HashSet<Kind> _broken = new();

        /// <summary>Of this run's messages that are waiting or on their way.</summary>
        private readonly HashSet<long> _serials = new();
        private long _oldestSerial = 1;
        private long _earlierSerial = long.MinValue;
        private int _earlierCount;
        private bool _isInOutage;

        public Outbox(long maxBytes, Journal? journal, Losses lost) =>
            (_maxBytes, _journal, _lost) = (maxBytes, journal, lost);

        public int Count => _serials.Count + _earlierCount;
        public long Bytes { get; private set; }
        public long LastSerial { get; private set; }
        public bool NeedsKeyframe => _broken.Count > 0;

        /// <summary>Whether every message up to this serial has left, those of earlier runs too.</summary>
        public bool HasPassed(long serial) => _earlierCount == 0 && _oldestSerial > serial;

        public void Add(Outgoing message)
        {
            var kind = message.Kind;
            if (message.StandsAlone) _broken.Remove(kind);
            if (_broken.Contains(kind))
            {
                _lost.Count(LossCause.OutboxFull, 1);
                return;
            }
            message.Serial = ++LastSerial;
            _serials.Add(message.Serial);
            if (kind.IsLatest)
            {
                // Nothing might follow it, and the twin would stay wrong with no gap to say so.
                if (_latest.TryGetValue(kind, out var before)) before.IsSpared = false;
                (_latest[kind] = message).IsSpared = true;
            }
            if (kind.IsStream && message.StandsAlone) _keyframeSerials[kind] = message.Serial;
            if (kind.IsDetail && message.StandsAlone && _detail.Live.Count >= MaxLiveDetail)
            {
                foreach (var old in _detail.Live.Where(one => !IsSinceKeyframe(one)).ToList())
                    Enqueue(old, isBacklog: true);
            }
            Bytes += message.Payload.Length + OverheadBytes;
            Enqueue(message, _isInOutage);
            _journal?.Add(message);
            MakeRoom();
        }

        /// <summary>Takes in what earlier runs left, oldest first.</summary>
        public void Restore(IEnumerable<Outgoing> messages)
        {
            foreach (var message in messages)
            {
                message.Serial = _earlierSerial++;
                _earlierCount++;
                Bytes += message.Payload.Length + OverheadBytes;
                Enqueue(message, isBacklog: true);
            }
            MakeRoom();
        }

        /// <summary>Changes a message's payload. False if a broker may have seen it.</summary>
        public bool TryRewrite(Outgoing message, byte[] payload)
        {
            if (message.Node is null || message.Failures > 0) return false;
            Bytes += payload.Length - message.Payload.Length;
            message.Payload = payload;
            _journal?.Remove(message);
            _journal?.Add(message);
            return true;
        }

        /// <summary>The connection is down. Everything, also what was on its way, is backlog now.</summary>
        public void BeginOutage(IEnumerable<Outgoing> unacknowledged)
        {
            _isInOutage = true;
            var moved = unacknowledged.Concat(_essential.Live).Concat(_detail.Live).OrderBy(message => message.Serial);
            foreach (var message in moved.ToList()) Enqueue(message, isBacklog: true);
        }

        /// <summary>
        /// The connection is up. The current state goes first, even if it was sent before: this may be another broker.
        /// </summary>
        public void EndOutage()
        {
            if (!_isInOutage) return;
            _isInOutage = false;
            foreach (var kind in Kind.Queued)
            {
                if (!_latest.TryGetValue(kind, out var message)) continue;
                if (message.IsGone) Add(new Outgoing(kind, message.Payload, standsAlone: true));
                else Enqueue(message, isBacklog: false);
            }
            foreach (var message in _detail.Backlog.Where(IsSinceKeyframe).ToList()) Enqueue(message, isBacklog: false);
        }

        public Outgoing? NextLive() => Take(_essential.Live.First ?? _detail.Live.First);
        public Outgoing? NextBacklog() => Take(_essential.OldestBacklog ?? _detail.OldestBacklog);

        public void Remove(Outgoing message, bool isRefused = false)
        {
            Take(message.Node);
            message.IsGone = true;
            Bytes -= message.Payload.Length + OverheadBytes;
            if (!_serials.Remove(message.Serial)) _earlierCount--;
            while (_oldestSerial <= LastSerial && !_serials.Contains(_oldestSerial)) _oldestSerial++;
            if (isRefused && message.IsSpared) _latest.Remove(message.Kind);
            _journal?.Remove(message);
        }

        private static Outgoing? Take(LinkedListNode<Outgoing>? node)
        {
            if (node is null) return null;
            node.List.Remove(node);
            node.Value.Node = null;
            return node.Value;
        }

        /// <summary>Whether a stream's current value needs it.</summary>
        private bool IsSinceKeyframe(Outgoing message) =>
            _keyframeSerials.TryGetValue(message.Kind, out var serial) && message.Serial >= serial;

        private void Enqueue(Outgoing message, bool isBacklog)
        {
            Take(message.Node);
            var lane = message.Kind.IsDetail ? _detail : _essential;
            var queue = !isBacklog ? lane.Live : message.Serial < 0 ? lane.Earlier : lane.Backlog;
            message.IsBacklog = isBacklog;
            message.Node = isBacklog ? InsertInOrder(queue, message) : queue.AddLast(message);
        }

        /// <summary>A message's place is near one end of a backlog, so the search comes from both.</summary>
        private static LinkedListNode<Outgoing> InsertInOrder(LinkedList<Outgoing> queue, Outgoing message)
        {
            for (
                var (early, late) = (queue.First, queue.Last);
                early != null;
                (early, late) = (early.Next, late.Previous)
            )
            {
                if (late.Value.Serial < message.Serial) return queue.AddAfter(late, message);
                if (early.Value.Serial > message.Serial) return queue.AddBefore(early, message);
            }
            return queue.AddLast(message);
        }

        private void MakeRoom()
        {
            while (
                Bytes > _maxBytes
                && _detail.OldestFirst().Concat(_essential.OldestFirst()).FirstOrDefault(one => !one.IsSpared)
                    is { } victim
            )
            {
                Drop(victim);
                if (victim.Kind.IsStream) DropOrphansOf(victim);
            }
        }

        /// <summary>The batches up to the next keyframe could not be read, so they go too and count as lost.</summary>
        private void DropOrphansOf(Outgoing victim)
        {
            var later = _detail.OldestFirst().Where(message => message.Kind == victim.Kind);
            foreach (var orphan in later.TakeWhile(message => !message.StandsAlone).ToList()) Drop(orphan);
            if (IsSinceKeyframe(victim)) _broken.Add(victim.Kind);
        }

        private void Drop(Outgoing message)
        {
            Remove(message);
            _lost.Count(LossCause.OutboxFull, 1);
        }

        private sealed class Lane
        {
            public LinkedList<Outgoing> Earlier { get; } = new();
            public LinkedList<Outgoing> Backlog { get; } = new();
            public LinkedList<Outgoing> Live { get; } = new();
            public LinkedListNode<Outgoing>? OldestBacklog => Earlier.First ?? Backlog.First;

            public IEnumerable<Outgoing> OldestFirst() => Earlier.Concat(Backlog).Concat(Live);
        }
    }
}
