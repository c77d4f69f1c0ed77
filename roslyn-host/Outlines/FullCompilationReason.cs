namespace Fuse.Host.Outlines;

/// <summary>Why a target is compiled whole: binding only the parts that an edit reaches could miss something.</summary>
internal enum FullCompilationReason
{
    /// <summary>There are no earlier diagnostics to start from.</summary>
    NoEarlierState,

    /// <summary>The compiler's options, the rules' severities, the analyzers or the references differ.</summary>
    OtherSettings,

    /// <summary>A global using or an assembly attribute changed, here or in a referenced project.</summary>
    GlobalDeclaration,

    /// <summary>A package uses a changed project, so a changed type can come from a signature in no source.</summary>
    PackageUsesProject,

    /// <summary>Any code may use the changed declaration without spelling it, as an extension enumerator is.</summary>
    UsedWithoutItsName,

    /// <summary>An initializer and a constructor that runs it are in different files.</summary>
    InitializerInAnotherFile,

    /// <summary>An earlier diagnostic lies in no part, so no part's binding tells whether it still holds.</summary>
    DiagnosticOutsideParts,

    /// <summary>A program may have gained or lost an entry point.</summary>
    EntryPoint,

    /// <summary>A field, an event or a primary constructor's parameter may be unused.</summary>
    MaybeUnused,

    /// <summary>The code may bind and yet fail to be emitted.</summary>
    MayFailToLower,

    /// <summary>A suppressor may take away a diagnostic that was found.</summary>
    MayBeSuppressed,
}
