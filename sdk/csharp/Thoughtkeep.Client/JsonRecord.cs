using System.Text.Json.Serialization;

namespace Thoughtkeep;

/// <summary>What every query, body and reply is.</summary>
public abstract record JsonRecord
{
    /// <summary>
    /// Fields with no property, such as a later server's. An optional property that is null is not sent,
    /// so to clear a field, put its null here.
    /// </summary>
    [JsonExtensionData]
    public Dictionary<string, object?>? OtherFields { get; set; }
}
