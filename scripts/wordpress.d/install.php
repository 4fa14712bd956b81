<?php
// Sets up the WordPress in the folder that is named, and prints how to reach it.
[$home, $socket] = file("$argv[1]/places.txt", FILE_IGNORE_NEW_LINES);
(new mysqli('localhost', 'wordpress', '', '', 0, $socket))->query('CREATE DATABASE wordpress');

define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';

$password = wp_generate_password(20, false);
$admin = wp_install('Trial', 'admin', 'admin@example.invalid', false, '', $password)['user_id'];
[$application_password] = WP_Application_Passwords::create_new_application_password($admin, ['name' => 'Copydesk']);

echo "URL: $home\n";
echo "Username: admin\n";
echo "Application password: $application_password\n";
echo "Password for $home/wp-admin/: $password\n";
