using System.Collections.Concurrent;
using System.Text.Json;
using System.Threading.Tasks;
using Fuse.Host.Loading;
using Fuse.Host.Protocol;

namespace Fuse.Host;

/// <summary>
/// Runs requests one at a time, in order, with background ones last. A background one that is running gives way.
/// </summary>
internal sealed class Server(FrameStream frames, Methods methods)
{
    // The compiler recurses over syntax, and real files nest deeply.
    private const int WorkerStackBytes = 64 << 20;
    private static readonly TimeSpan CancellingTime = TimeSpan.FromSeconds(10);

    private readonly PriorityQueue<Request, (bool Background, long Id)> queue = new();
    private readonly SemaphoreSlim queued = new(0);
    private readonly ConcurrentDictionary<long, CancellationTokenSource> open = new();
    private Request? running;

    public void Run()
    {
        new Thread(Work, WorkerStackBytes) { IsBackground = true }.Start();
        while (frames.Read<Request>() is { } request)
        {
            if (request.Method == "cancel")
            {
                Cancel(request);
                continue;
            }

            open[request.Id] = new CancellationTokenSource();
            lock (queue)
            {
                queue.Enqueue(request, (request.Background, request.Id));
                if (!request.Background
                    && running is { Background: true }
                    && open.TryGetValue(running.Id, out var background))
                {
                    background.Cancel();
                }
            }

            queued.Release();
        }

        // A generator may have left a foreground thread running.
        Environment.Exit(0);
    }

    private void Cancel(Request request)
    {
        if (request.Params.Deserialize<CancelParams>(FrameStream.Json) is { } which
            && open.TryGetValue(which.Id, out var source))
        {
            source.Cancel();
            // A generator that hangs heeds no cancellation, and would keep every later request waiting.
            Task.Delay(CancellingTime).ContinueWith(_ => EndIfStillRunning(which.Id), TaskScheduler.Default);
        }
    }

    private void EndIfStillRunning(long id)
    {
        if (running is { Background: false } request && request.Id == id && open.ContainsKey(id))
        {
            Console.Error.WriteLine("a cancelled request does not end");
            Environment.Exit(1);
        }
    }

    private void Work()
    {
        while (true)
        {
            queued.Wait();
            Request request;
            lock (queue)
            {
                running = request = queue.Dequeue();
            }

            var reply = Answer(request, open[request.Id].Token);
            open.TryRemove(request.Id, out _);
            frames.Write(reply);
        }
    }

    private Reply Answer(Request request, CancellationToken cancellation)
    {
        try
        {
            var result = methods.Call(request, cancellation);
            return new Reply(request.Id, methods.Revision, result, null);
        }
        catch (Exception) when (cancellation.IsCancellationRequested)
        {
            return new Reply(request.Id, methods.Revision, null, "cancelled");
        }
        catch (MirrorNeeded needed)
        {
            return new Reply(request.Id, methods.Revision, null, null, needed.Request);
        }
        catch (Exception error)
        {
            Console.Error.WriteLine(error);
            return new Reply(request.Id, methods.Revision, null, error.Message);
        }
    }
}
