using System;
using System.Collections.Generic;
using System.Linq;

namespace Playtwin
{
    /// <summary>One message of art. It is not kept: after an outage, its source begins again.</summary>
    internal sealed class Parcel
    {
        public Parcel(byte[] payload, Action acknowledged) => (Payload, Acknowledged) = (payload, acknowledged);

        public byte[] Payload { get; }
        public Action Acknowledged { get; }
    }

    /// <summary>Cuts the wanted assets into parts on one connection, with one asset in memory at a time.</summary>
    internal sealed class Uploads
    {
        /// <summary>A live message may have to wait for one part. This also fits AWS IoT's packets of 128 kB.</summary>
        private const int MostPartBytes = 64 * 1024;

        /// <summary>Room in a packet for the topic and a part's line of JSON.</summary>
        private const int HeadBytes = 512;
        private const int MostInFlight = 8;

        /// <summary>
        /// More parts may be on their way for as long as they add less than this to the round trip.
        /// </summary>
        private const int AddedDelayMs = 100;

        /// <summary>The first byte of a .glb. Images are compressed already.</summary>
        private const byte ModelBegins = 0x67;

        private readonly HeldArt _held;
        private readonly SessionClock _clock;
        private readonly int _partBytes;
        private readonly Action<Artwork, bool> _onPart;
        private readonly HashSet<Artwork> _begun = new();
        private (Artwork Art, byte[] Bytes, int Part)? _current;
        private int _flying;
        private int _window = 1;
        private double _leastDelayMs = double.PositiveInfinity;

        /// <param name="onPart">Hears that the broker has a part, and whether it was the last.</param>
        public Uploads(HeldArt held, SessionClock clock, long maxPacketBytes, Action<Artwork, bool> onPart)
        {
            (_held, _clock, _onPart) = (held, clock, onPart);
            _partBytes = maxPacketBytes > 0
                ? (int)Math.Clamp(maxPacketBytes - HeadBytes, HeadBytes, MostPartBytes)
                : MostPartBytes;
        }

        /// <summary>How many names make an offer that is no larger than a part.</summary>
        public int MostOffered => _partBytes / 128;

        public bool IsInFlight => _flying > 0;

        /// <summary>Takes the time that a small message needed, as the measure of an idle network.</summary>
        public void Measure(double delayMs) => _leastDelayMs = Math.Min(_leastDelayMs, delayMs);

        public Parcel? Next()
        {
            if (_current is { Art: var unfinished } && _held.Find(unfinished.Name) != unfinished)
            {
                _begun.Remove(unfinished);
                _current = null;
            }
            if (_flying >= _window || (_current ?? Begin()) is not var (art, bytes, part)) return null;
            var isLast = part + 1 == art.Parts;
            _current = isLast ? ((Artwork, byte[], int)?)null : (art, bytes, part + 1);
            // The console joins the parts of uploads that have as many, so their number alone must decide the cuts.
            var size = DivideUp(bytes.Length, art.Parts);
            var head = new JsonWriter().BeginObject().Field("name", art.Name).Field("part", part)
                .Field("parts", art.Parts).Field("session", art.Session).Field("t", art.T).EndObject();
            var rest = bytes.AsSpan(part * size);
            var payload = Payloads.WithHead(head, rest.Slice(0, Math.Min(size, rest.Length)));
            var sentMs = _clock.RealMs;
            _flying++;
            return new Parcel(bytes.FirstOrDefault() == ModelBegins ? Payloads.Gzip(payload) : payload, () =>
            {
                _flying--;
                _window = Math.Clamp(
                    _window + (_clock.RealMs - sentMs < _leastDelayMs + AddedDelayMs ? 1 : -1), 1, MostInFlight);
                // A part that the broker put off is overtaken by later ones, which must not hide it.
                if (art.PartsAcknowledged == part) art.PartsAcknowledged++;
                if (isLast) art.PartsAcknowledged = 0;
                if (isLast) _begun.Remove(art);
                _onPart(art, isLast);
            });
        }

        private static int DivideUp(int whole, int by) => (whole + by - 1) / by;

        /// <summary>The newest goes first, as the live twin needs it most.</summary>
        private (Artwork, byte[], int)? Begin()
        {
            for (var node = _held.All.Last; node != null; node = node.Previous)
            {
                var art = node.Value;
                if (art.Stage != ArtStage.Uploading || _begun.Contains(art)) continue;
                if (_held.Load(art) is { } bytes)
                {
                    _begun.Add(art);
                    var parts = Math.Max(1, DivideUp(bytes.Length, _partBytes));
                    if (art.Parts != parts) (art.Parts, art.PartsAcknowledged) = (parts, 0);
                    return (art, bytes, art.PartsAcknowledged);
                }
                _held.Remove(art);
                break;
            }
            return null;
        }
    }
}
