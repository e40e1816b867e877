using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Playtwin
{
    internal enum ArtStage
    {
        ToOffer,

        /// <summary>Its offer is on its way.</summary>
        Offered,

        /// <summary>It is uploaded at its deadline, unless the console has it.</summary>
        Asked,
        Uploading,

        /// <summary>The broker has all of it, and the console has until its deadline to say so too.</summary>
        Sent,

        /// <summary>No console has answered. It is offered again at its deadline.</summary>
        Unconfirmed,
    }

    /// <summary>An asset that the console is not known to have. Its session and time say when it was made.</summary>
    internal sealed class Artwork
    {
        public Artwork(string name, string session, long t, long size) =>
            (Name, Session, T, Size) = (name, session, t, size);

        public string Name { get; }
        public string Session { get; }
        public long T { get; }
        public long Size { get; }

        /// <summary>Null once it is on disk.</summary>
        public byte[]? Bytes { get; set; }

        /// <summary>When it goes to the disk. Null if it is there, or cannot be put there.</summary>
        public double? SaveMs { get; set; }

        public long Serial { get; set; }
        public ArtStage Stage { get; set; }
        public double DeadlineMs { get; set; }

        /// <summary>The broker has had all of it, so losing this copy may be no loss.</summary>
        public bool IsDelivered { get; set; }

        /// <summary>A flush waits for it.</summary>
        public bool IsAwaited { get; set; } = true;

        /// <summary>An upload goes on from here after an outage.</summary>
        public int PartsAcknowledged { get; set; }

        /// <summary>How many parts it is cut into. Another broker may need more.</summary>
        public int Parts { get; set; }

        public bool OutlivesRun => Bytes is null || SaveMs != null;
    }

    /// <summary>Holds assets in memory for a moment, and then on disk, where the next run finds them.</summary>
    internal sealed class HeldArt
    {
        private const long MaxBytes = 512 * 1024 * 1024, MaxMemoryBytes = MaxBytes / 2;

        /// <summary>An asset that reaches the console within this time is never written to disk.</summary>
        private const int SaveWaitMs = 1000;

        private readonly string? _folder;
        private readonly Channel _channel;
        private readonly Dictionary<string, Artwork> _byName = new();
        private readonly LinkedList<Artwork> _oldestFirst = new();
        private long _bytes, _memoryBytes;

        public HeldArt(string? deviceFolder, Channel channel)
        {
            (_folder, _channel) = (deviceFolder is null ? null : Path.Combine(deviceFolder, "art"), channel);
            if (_folder != null) Try(() => Array.ForEach(Files.In(_folder), Restore));
        }

        public LinkedList<Artwork> All => _oldestFirst;
        public long LastSerial { get; private set; }

        public Artwork? Find(string name) => _byName.GetValueOrDefault(name);

        public void Add(Artwork art)
        {
            if (Find(art.Name) is { } older) Remove(older);
            if (art.Bytes != null && _folder != null) art.SaveMs = _channel.Clock.RealMs + SaveWaitMs;
            art.Serial = ++LastSerial;
            _byName[art.Name] = art;
            _oldestFirst.AddLast(art);
            Count(art, 1);
            if (_memoryBytes > MaxMemoryBytes) Save(everything: true);
            while (_bytes > MaxBytes || _memoryBytes > MaxMemoryBytes)
            {
                var helping = _oldestFirst.Where(one => _bytes > MaxBytes || one.Bytes != null);
                var victim = helping.FirstOrDefault(one => one.IsDelivered) ?? helping.First();
                Remove(victim);
                if (!victim.IsDelivered) _channel.Lose(LossCause.OutboxFull, null);
            }
        }

        /// <summary>Null if it is gone, as when another run has delivered it.</summary>
        public byte[]? Load(Artwork art)
        {
            var bytes = art.Bytes;
            if (bytes is null) Files.Try(() => bytes = File.ReadAllBytes(FileOf(art)));
            return bytes;
        }

        public void Remove(Artwork art)
        {
            if (Find(art.Name) != art) return;
            _byName.Remove(art.Name);
            _oldestFirst.Remove(art);
            Count(art, -1);
            if (art.Bytes is null) Try(() => File.Delete(FileOf(art)));
        }

        public void Save(bool everything)
        {
            var nowMs = _channel.Clock.RealMs;
            foreach (var art in _oldestFirst)
            {
                if (art.SaveMs != null && (everything || nowMs >= art.SaveMs)) Save(art);
            }
        }

        private void Save(Artwork art)
        {
            art.SaveMs = null;
            Try(() =>
            {
                Files.Replace(FileOf(art), art.Bytes!);
                _memoryBytes -= art.Size;
                art.Bytes = null;
            });
        }

        private void Restore(string file)
        {
            var parts = Path.GetFileName(file).Split('.');
            if (parts.Length != 3 || !Names.IsId(parts[0]) || !Names.IsSha256(parts[2])) return;
            if (long.TryParse(parts[1], NumberStyles.None, CultureInfo.InvariantCulture, out var t))
                Add(new Artwork(parts[2], parts[0], t, new FileInfo(file).Length));
        }

        private void Count(Artwork art, int sign)
        {
            _bytes += sign * art.Size;
            if (art.Bytes != null) _memoryBytes += sign * art.Size;
        }

        private string FileOf(Artwork art) => Path.Combine(_folder, $"{art.Session}.{art.T}.{art.Name}");

        private void Try(Action work)
        {
            if (Files.Try(work) is { } cause) _channel.Problem($"Art is kept in memory only ({cause}).", "art");
        }
    }
}
