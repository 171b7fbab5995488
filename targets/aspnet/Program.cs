using System.Text.Encodings.Web;
using System.Text.Unicode;
using AspNetTarget;
using AspNetTarget.Data;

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

builder.Services.AddControllers().AddJsonOptions(json =>
    json.JsonSerializerOptions.Encoder = JavaScriptEncoder.Create(UnicodeRanges.All));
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
