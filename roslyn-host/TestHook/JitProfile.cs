using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Fuse.TestHook;

/// <summary>
/// Most of a short test run goes on compiling the test framework. One run lists those methods, and later processes
/// compile them while they wait. The runtime's own profile would not do: it loads the workspace's assemblies too, which
/// may yet change.
/// </summary>
internal sealed class JitProfile : EventListener
{
    private const EventKeywords JitEvents = (EventKeywords)0x10;
    private const int MethodLoaded = 143;
    private const uint DynamicMethod = 1;
    private const int MostMethods = 20_000;

    private static readonly ConcurrentQueue<ulong> Compiled = new();
    private static volatile bool hasStopped;

    public static void Record(string file, string[] ownAssemblies)
    {
        // .NET 7 and later have it.
        if (typeof(RuntimeMethodHandle).GetMethod("FromIntPtr") is not { } toHandle)
        {
            return;
        }

        var listener = new JitProfile();
        // The handle of a method that has been unloaded points at nothing.
        var isCollectible = typeof(Assembly).GetProperty("IsCollectible")!;
        AppDomain.CurrentDomain.AssemblyLoad +=
            (_, load) => hasStopped |= (bool)isCollectible.GetValue(load.LoadedAssembly)!;
        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            hasStopped = true;
            GC.KeepAlive(listener);
            var handles = Compiled.Take(MostMethods).Distinct()
                .Select(id => (RuntimeMethodHandle)toHandle.Invoke(null, [(IntPtr)(long)id])!);
            Attempt(() => Write(file, handles, ownAssemblies));
        };
    }

    public static void Play(string file)
    {
        var types = new Dictionary<string, Type>();
        Type Named(string name) =>
            types.TryGetValue(name, out var type) ? type : types[name] = Type.GetType(name, true)!;
        void Compile(string[] fields)
        {
            if (fields.Length == 1)
            {
                Assembly.LoadFrom(fields[0]);
                return;
            }

            var type = Named(fields[1]);
            var method = type.Module.ResolveMethod(int.Parse(fields[0]))!;
            var arguments = type.GenericTypeArguments.Concat(fields.Skip(2).Select(Named));
            RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments.Select(each => each.TypeHandle).ToArray());
        }

        var lines = File.ReadAllLines(file).ToList();
        new Thread(() => lines.ForEach(line => Attempt(() => Compile(line.Split('\t'))))) { IsBackground = true }
            .Start();
    }

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name == "Microsoft-Windows-DotNETRuntime")
        {
            EnableEvents(source, EventLevel.Verbose, JitEvents);
        }
    }

    protected override void OnEventWritten(EventWrittenEventArgs data)
    {
        if (data.EventId == MethodLoaded && !hasStopped && ((uint)data.Payload![5]! & DynamicMethod) == 0)
        {
            Compiled.Enqueue((ulong)data.Payload[0]!);
        }
    }

    // First the files of the assemblies; then a line for each method, with its token, its type and its type arguments.
    private static void Write(string file, IEnumerable<RuntimeMethodHandle> handles, string[] ownAssemblies)
    {
        var foreign = new HashSet<Assembly>();
        foreach (var assembly in AppDomain.CurrentDomain.GetAssemblies().Where(assembly => !assembly.IsDynamic))
        {
            // What a test loaded into a context of its own would be another assembly in ours.
            Attempt(() => _ = !ownAssemblies.Contains(assembly.GetName().Name)
                && assembly.Location != ""
                && Assembly.Load(assembly.FullName!) == assembly
                && foreign.Add(assembly));
        }

        bool IsForeign(Type type) => type.HasElementType
            ? IsForeign(type.GetElementType()!)
            : foreign.Contains(type.Assembly) && type.GenericTypeArguments.All(IsForeign);
        var lines = foreign.Select(assembly => assembly.Location).ToList();
        void Describe(MethodBase method)
        {
            var types = (method.IsGenericMethod ? method.GetGenericArguments() : []).Prepend(method.DeclaringType!);
            if (types.All(IsForeign))
            {
                var names =
                    types.Select(type => type.AssemblyQualifiedName!.Replace("System.__Canon", "System.Object"));
                lines.Add($"{method.MetadataToken}\t{string.Join("\t", names)}");
            }
        }

        foreach (var handle in handles)
        {
            Attempt(() => Describe(MethodBase.GetMethodFromHandle(handle, default)!));
        }

        var partial = $"{file}.{Guid.NewGuid()}";
        File.WriteAllLines(partial, lines);
        File.Move(partial, file);
    }

    // Whatever fails here is merely compiled when it is called.
    private static void Attempt(Action step)
    {
        try
        {
            step();
        }
        catch (Exception)
        {
        }
    }
}
