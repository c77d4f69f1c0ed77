using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Fuse.Host.Protocol;

/// <summary>JSON values, each behind its length as four little-endian bytes.</summary>
internal sealed class FrameStream(Stream input, Stream output)
{
    public static readonly JsonSerializerOptions Json = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
    };

    /// <summary>
    /// Keeps the standard streams for frames; whatever a generator or task prints goes to standard error.
    /// </summary>
    public static FrameStream TakeStandardStreams()
    {
        var frames = new FrameStream(Console.OpenStandardInput(), Console.OpenStandardOutput());
        Console.SetIn(TextReader.Null);
        Console.SetOut(Console.Error);
        var redirected = OperatingSystem.IsWindows() ? SetStdHandle(-11, GetStdHandle(-12)) : Dup2(2, 1) >= 0;
        return redirected ? frames : throw new IOException("standard output could not be redirected");
    }

    /// <summary>The next value, or null once the other side has closed the stream.</summary>
    public T? Read<T>() where T : class
    {
        var header = new byte[4];
        if (input.ReadAtLeast(header, header.Length, throwOnEndOfStream: false) < header.Length)
        {
            return null;
        }

        var body = new byte[BinaryPrimitives.ReadInt32LittleEndian(header)];
        return input.ReadAtLeast(body, body.Length, throwOnEndOfStream: false) < body.Length
            ? null
            : JsonSerializer.Deserialize<T>(body, Json);
    }

    public void Write<T>(T value)
    {
        var body = JsonSerializer.SerializeToUtf8Bytes(value, Json);
        var header = new byte[4];
        BinaryPrimitives.WriteInt32LittleEndian(header, body.Length);
        lock (output)
        {
            output.Write(header);
            output.Write(body);
            output.Flush();
        }
    }

    [DllImport("libc", EntryPoint = "dup2")]
    private static extern int Dup2(int from, int to);

    [DllImport("kernel32")]
    private static extern IntPtr GetStdHandle(int which);

    [DllImport("kernel32")]
    private static extern bool SetStdHandle(int which, IntPtr handle);
}
