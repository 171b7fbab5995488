using Microsoft.AspNetCore.Mvc;

namespace AspNetTarget.Controllers;

[ApiController]
public sealed class ContentController(SiteContent content) : ControllerBase
{
    [HttpGet("health")]
    public IActionResult GetHealth() => Ok(new { status = "ok" });

    [HttpGet("json")]
    public IActionResult GetJson() => Ok(new { message = "Hello, World!" });

    [HttpGet("page")]
    public IActionResult GetPage() => File(content.Page, "text/html; charset=utf-8");

    // PhysicalFile would add Last-Modified, and answer 304 to a client that sends it back.
    [HttpGet("file")]
    public IActionResult GetFile() =>
        File(System.IO.File.OpenRead(content.LargeFilePath), "text/plain; charset=utf-8");
}
