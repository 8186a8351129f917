// Run by `sdk/run.sh check`, against a server behind a proxy that loses each capture's first reply.
// It is a plain program, since test frameworks come as NuGet packages.

using System.Runtime.CompilerServices;
using Thoughtkeep;

var client = new ThoughtkeepClient(
    Environment.GetEnvironmentVariable("THOUGHTKEEP_URL")!, Environment.GetEnvironmentVariable("THOUGHTKEEP_API_KEY")!);

await ACaptureWhoseReplyIsLostIsKeptOnce();
await AThoughtIsRecalledEditedAndPurged();
await ARefusalHasTheServersCode();
Console.WriteLine("The C# client passed.");

async Task ACaptureWhoseReplyIsLostIsKeptOnce()
{
    var thought = await client.CaptureThoughtAsync(new() { Text = "The stopcock is behind the washer", Space = "a & b" });
    var batch = await client.CaptureBatchAsync(new() { Thoughts = [new() { Text = "Café Müller 東京", Space = "a & b" }] });
    var listed = await client.ListThoughtsAsync(new() { Space = "a & b", Limit = 10, Since = thought.CapturedAt });
    Check(listed.Items.Select(each => each.Id).SequenceEqual([batch.Results[0].Id!.Value, thought.Id]));
    Check(listed.Items[0].Text == "Café Müller 東京");
}

async Task AThoughtIsRecalledEditedAndPurged()
{
    var thought = await client.CaptureThoughtAsync(
        new() { Text = "The locker code is 4711", ForgetAfter = DateTimeOffset.Now.AddDays(1) });
    Check((await client.RecallAsync(new() { QueryText = "locker" })).Results[0].Id == thought.Id);
    var edited = await client.EditThoughtAsync(
        thought.Id, new() { Tags = ["gym"], OtherFields = new() { ["forget_after"] = null } });
    Check(edited is { Tags: ["gym"], ForgetAfter: null });
    await client.DeleteThoughtAsync(thought.Id, new() { Purge = true });
    Check(await Refusal(client.GetThoughtAsync(thought.Id)) is { Status: 404 });
}

async Task ARefusalHasTheServersCode() =>
    Check(await Refusal(client.ListThoughtsAsync(new() { Cursor = "made up" })) is { Status: 422, Code: "invalid_cursor" });

static async Task<ThoughtkeepException?> Refusal(Task call)
{
    try
    {
        await call;
        return null;
    }
    catch (ThoughtkeepException error)
    {
        return error;
    }
}

static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
{
    if (!holds) throw new InvalidOperationException($"Failed: {claim}");
}
