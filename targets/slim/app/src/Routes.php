<?php

declare(strict_types=1);

namespace Stackmeter;

use Slim\Http\Request;
use Slim\Http\Response;
use Slim\Http\Stream;
use Twig\Environment;
use Twig\Loader\FilesystemLoader;

final class Routes
{
    public function __construct(private string $dataFolder)
    {
    }

    public function health(Request $request, Response $response): Response
    {
        return Json::answer($response, ['status' => 'ok']);
    }

    public function page(Request $request, Response $response): Response
    {
        return $this->send($response, 'page.html', 'text/html');
    }

    public function record(Request $request, Response $response): Response
    {
        $id = self::whole($request, 'id', 2147483647);
        $record = (new Records())->find($id);
        return $record === null
            ? Json::answer($response, ['error' => "there is no record $id"], 404)
            : Json::answer($response, $record);
    }

    public function fibonacci(Request $request, Response $response): Response
    {
        $n = self::whole($request, 'n', 40);
        return Json::answer($response, ['n' => $n, 'value' => Maths::fibonacci($n)]);
    }

    public function delay(Request $request, Response $response): Response
    {
        $ms = self::whole($request, 'ms', 10000);
        usleep($ms * 1000);
        return Json::answer($response, ['ms' => $ms]);
    }

    public function primes(Request $request, Response $response): Response
    {
        return Json::answer($response, Maths::primes(self::whole($request, 'limit', 100000)));
    }

    public function file(Request $request, Response $response): Response
    {
        return $this->send($response, 'large-file.txt', 'text/plain');
    }

    public function message(Request $request, Response $response): Response
    {
        return Json::answer($response, ['message' => 'Hello, World!']);
    }

    public function table(Request $request, Response $response): Response
    {
        $rows = self::whole($request, 'rows', 1000);
        $records = (new Records())->first($rows);
        usort($records, fn (array $one, array $other): int => strcmp($one['code'], $other['code']));
        // PHP loads its libraries anew for each request, so only this route pays for Twig.
        require_once 'Twig/autoload.php';
        $templates = new FilesystemLoader(dirname(__DIR__) . '/templates');
        $twig = new Environment($templates, ['cache' => "$this->dataFolder/compiled-templates"]);
        return $response
            ->withHeader('Content-Type', 'text/html; charset=utf-8')
            ->write($twig->render('table.html.twig', ['records' => $records]));
    }

    private function send(Response $response, string $file, string $type): Response
    {
        return $response
            ->withHeader('Content-Type', "$type; charset=utf-8")
            ->withBody(new Stream(fopen("$this->dataFolder/$file", 'rb')));
    }

    private static function whole(Request $request, string $name, int $most): int
    {
        $text = $request->getAttribute($name);
        if (!preg_match('/\A[0-9]{1,10}\z/', $text) || (int) $text > $most) {
            throw new BadParameter("$name must be a whole number from 0 to $most");
        }
        return (int) $text;
    }
}
