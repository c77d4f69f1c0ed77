using System.Buffers.Binary;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text;

namespace Fuse.Host.Emitting;

/// <summary>
/// Adds instructions to the methods of a compiled assembly. The new bodies go at the end of its last section, and the
/// rest of the file stays where it is. ECMA-335, II.25, has the formats.
/// </summary>
internal sealed class BodyEditor(Image plain, PEReader assembly, MetadataReader symbols)
{
    private const int SectionHeaderBytes = 40;
    private const int SizeOfImageOffset = 56;

    private readonly byte[] bytes = [.. plain.Assembly];
    private readonly byte[] symbolBytes = [.. plain.Symbols];
    private readonly MetadataReader metadata = assembly.GetMetadataReader();
    private readonly SectionHeader section = assembly.PEHeaders.SectionHeaders[^1];
    private readonly BlobBuilder bodies = new();

    /// <summary>The new name must be as long as the old one.</summary>
    public void Rename(StringHandle name, string newName) => Encoding.UTF8.GetBytes(newName).CopyTo(
        bytes,
        assembly.PEHeaders.MetadataStartOffset
            + metadata.GetHeapMetadataOffset(HeapIndex.String)
            + MetadataTokens.GetHeapOffset(name));

    /// <param name="exit">Runs before the last instruction if that returns, as it does in unoptimized code.</param>
    public void Surround(MethodDefinitionHandle handle, byte[] entry, byte[] exit)
    {
        var body = assembly.GetMethodBody(metadata.GetMethodDefinition(handle).RelativeVirtualAddress);
        var old = body.GetILBytes()!;
        // Branches are relative, and one to the last instruction now leads to the exit.
        byte[] il = old[^1] == (byte)ILOpCode.Ret ? [.. entry, .. old[..^1], .. exit, old[^1]] : [.. entry, .. old];
        bodies.Align(4);
        var added = new MethodBodyStreamEncoder(bodies).AddMethodBody(
            il.Length,
            body.MaxStack + 2,
            body.ExceptionRegions.Length,
            hasSmallExceptionRegions: false,
            body.LocalSignature,
            body.LocalVariablesInitialized ? MethodBodyAttributes.InitLocals : MethodBodyAttributes.None,
            hasDynamicStackAllocation: true);
        new BlobWriter(added.Instructions).WriteBytes(il);
        foreach (var region in body.ExceptionRegions)
        {
            added.ExceptionRegions.Add(
                region.Kind,
                region.TryOffset + entry.Length,
                region.TryLength,
                region.HandlerOffset + entry.Length,
                region.HandlerLength,
                region.CatchType,
                region.Kind == ExceptionRegionKind.Filter ? region.FilterOffset + entry.Length : 0);
        }

        // The address is the first column of a method's row.
        var row = assembly.PEHeaders.MetadataStartOffset
            + metadata.GetTableMetadataOffset(TableIndex.MethodDef)
            + (metadata.GetTableRowSize(TableIndex.MethodDef) * (MetadataTokens.GetRowNumber(handle) - 1));
        Set(row, section.VirtualAddress + section.SizeOfRawData + added.Offset);
        ShiftSequencePoints(symbols.GetMethodDebugInformation(handle), entry.Length);
    }

    public Image Finish()
    {
        var (headers, optional) = (assembly.PEHeaders, assembly.PEHeaders.PEHeader!);
        bodies.Align(optional.FileAlignment);
        var size = section.SizeOfRawData + bodies.Count;
        var header = headers.PEHeaderStartOffset
            + headers.CoffHeader.SizeOfOptionalHeader
            + (SectionHeaderBytes * (headers.SectionHeaders.Length - 1));
        Set(header + 8, size);
        Set(header + 16, size);
        Set(header + 36, (int)(section.SectionCharacteristics & ~SectionCharacteristics.MemDiscardable));
        var pages = (section.VirtualAddress + size + optional.SectionAlignment - 1) / optional.SectionAlignment;
        Set(headers.PEHeaderStartOffset + SizeOfImageOffset, pages * optional.SectionAlignment);
        return plain with { Assembly = [.. bytes, .. bodies.ToArray()], Symbols = symbolBytes };
    }

    private void Set(int offset, int value) => BinaryPrimitives.WriteInt32LittleEndian(bytes.AsSpan(offset), value);

    // Each point counts from the one before, so moving the first moves them all, and stack traces keep their lines.
    private void ShiftSequencePoints(MethodDebugInformation method, int distance)
    {
        if (method.SequencePointsBlob.IsNil)
        {
            return;
        }

        var points = symbols.GetBlobReader(method.SequencePointsBlob);
        _ = points.ReadCompressedInteger();
        _ = method.Document.IsNil ? points.ReadCompressedInteger() : 0;
        var lengthBytes = points.Length < 0x80 ? 1 : points.Length < 0x4000 ? 2 : 4;
        var first = symbols.GetHeapMetadataOffset(HeapIndex.Blob)
            + MetadataTokens.GetHeapOffset(method.SequencePointsBlob)
            + lengthBytes
            + points.Offset;
        if (plain.Symbols[first] + distance < 0x80)
        {
            symbolBytes[first] = (byte)(plain.Symbols[first] + distance);
        }
    }
}
