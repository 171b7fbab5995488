<?php

declare(strict_types=1);

use Slim\App;
use Slim\Http\Request;
use Slim\Http\Response;
use Stackmeter\Json;
use Stackmeter\Routes;

require 'Slim/autoload.php';
require __DIR__ . '/../src/BadParameter.php';
require __DIR__ . '/../src/Json.php';
require __DIR__ . '/../src/Maths.php';
require __DIR__ . '/../src/Records.php';
require __DIR__ . '/../src/Routes.php';

$app = new App([
    Routes::class => fn () => new Routes(dirname(__DIR__, 2)),
    'errorHandler' => fn () => fn (Request $request, Response $response, Exception $error)
        => Json::failure($response, $error),
]);

$app->get('/health', Routes::class . ':health');
$app->get('/page', Routes::class . ':page');
$app->get('/records/{id}', Routes::class . ':record');
$app->get('/fibonacci/{n}', Routes::class . ':fibonacci');
$app->get('/delay/{ms}', Routes::class . ':delay');
$app->get('/primes/{limit}', Routes::class . ':primes');
$app->get('/file', Routes::class . ':file');
$app->get('/json', Routes::class . ':message');
$app->get('/table/{rows}', Routes::class . ':table');

$app->run();
