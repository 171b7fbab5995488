using System.Text.Encodings.Web;
using System.Text.Unicode;
using AspNetTarget;
using AspNetTarget.Data;
using Microsoft.AspNetCore.DataProtection;
using Microsoft.AspNetCore.Mvc.ViewFeatures;

var builder = WebApplication.CreateBuilder(args);
var settings = builder.Configuration;

builder.Logging.SetMinimumLevel(LogLevel.Warning);
builder.WebHost.UseSockets(sockets => sockets.Backlog = 4096);
builder.WebHost.ConfigureKestrel(kestrel =>
{
    kestrel.AddServerHeader = false;
    // Connections sit idle while the other targets have their turn.
    kestrel.Limits.KeepAliveTimeout = TimeSpan.FromHours(1);
});

// Views bring a filter that would look for TempData on every request, even to a JSON route.
builder.Services
    .AddControllersWithViews(mvc => mvc.Filters.Remove(mvc.Filters.OfType<SaveTempDataAttribute>().Single()))
    .AddJsonOptions(json => json.JsonSerializerOptions.Encoder = JavaScriptEncoder.Create(UnicodeRanges.All));
builder.Services.AddWebEncoders(web => web.TextEncoderSettings = new(UnicodeRanges.All));
// They also bring a key for forms, which nothing here uses. It would go to the user's home.
builder.Services.AddDataProtection().PersistKeysToFileSystem(new(Required("SCRATCH_DIR")));
builder.Logging.AddFilter("Microsoft.AspNetCore.DataProtection", LogLevel.Error);
builder.Services.AddSingleton(new SiteContent(
    Page: File.ReadAllBytes(Path.Combine(Required("DATA_DIR"), "page.html")),
    LargeFilePath: Required("LARGE_FILE")));
builder.Services.AddSingleton<IRecordStore>(_ => new MySqlRecordStore(new DatabaseSettings(
    Host: Required("DB_HOST"),
    Port: settings.GetValue<uint>("DB_PORT"),
    Name: Required("DB_NAME"),
    User: Required("DB_USER"),
    Password: Required("DB_PASSWORD"),
    PoolSize: settings.GetValue<int>("DB_POOL_SIZE"))));

var app = builder.Build();
app.MapControllers();
app.Run();

string Required(string name) =>
    settings[name] ?? throw new InvalidOperationException($"{name} is not set");
