namespace Fuse.TestHook;

/// <summary>What a probe tells the recorder: these flags, below the row of its method in the metadata.</summary>
internal static class ProbeCode
{
    /// <summary>A test framework may call the method, as a test or to prepare one.</summary>
    public const int Root = 1;

    /// <summary>It may keep what it computes for later callers.</summary>
    public const int Memoizes = 2;

    /// <summary>It runs once, and any code may read what it leaves.</summary>
    public const int Initializes = 4;

    /// <summary>The method returns.</summary>
    public const int Exit = 8;

    /// <summary>It returns nothing, so no task goes on with its work.</summary>
    public const int Ends = 16;

    /// <summary>What it memoizes stays with its instance, since it touches no static field.</summary>
    public const int KeepsInInstance = 32;

    public const int FlagBits = 6;

    /// <summary>Where probes find the recorder, among the data of the application domain.</summary>
    public const string RecorderKey = "Fuse.Recorder";
}
