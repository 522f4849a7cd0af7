"""How each language writes the few things that the cases for code are made of."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Language:
    """In the templates, NAME is filled in."""

    name: str
    extension: str
    # The first line of a function with one parameter, and with two.
    unary: str
    binary: str
    printing: str
    local: str = ""
    importing: str = ""
    top: str = ""
    # What holds the functions.
    opening: str = ""
    closing: str = ""
    end: str = "}\n"
    stop: str = ";"
    comment: str = "//"
    condition: str = "if (a) {"

    @property
    def path(self) -> str:
        return f"shop/Cart.{self.extension}"

    def call(self, name: str, arguments: str = "a") -> str:
        if self.name == "shell":
            return f"  {name} {arguments}\n"
        return f"  {name}({arguments.replace('a', '$a') if self.name == 'PHP' else arguments}){self.stop}\n"

    def header(self, name: str, parameters: int = 1) -> str:
        return (self.unary if parameters == 1 else self.binary).replace("NAME", name) + "\n"

    def function(self, name: str, body: str) -> str:
        return self.header(name) + body + self.end


C = Language("C", "c", "void NAME(int a) {", "void NAME(int a, int b) {", 'printf("here %d", NAME);', "int NAME = a;")
TYPESCRIPT = Language(
    "TypeScript",
    "ts",
    "export function NAME(a: number) {",
    "export function NAME(a: number, b: number) {",
    'console.log("here", NAME);',
    "const NAME = a;",
    'import { NAME } from "node:fs";',
)
JAVA = Language(
    "Java",
    "java",
    "void NAME(int a) {",
    "void NAME(int a, int b) {",
    'System.out.println("here" + NAME);',
    "int NAME = a;",
    "import java.util.NAME;",
    "package shop;\n",
    "class Cart {\n",
    "}\n",
)
COMPONENT = replace(TYPESCRIPT, top='<script lang="ts">\n', closing="</script>\n<template><p>Cart</p></template>\n")

LANGUAGES = [
    C,
    replace(C, name="C++", extension="cpp"),
    TYPESCRIPT,
    replace(COMPONENT, name="Vue", extension="vue"),
    replace(COMPONENT, name="Svelte", extension="svelte"),
    JAVA,
    replace(
        JAVA,
        name="C#",
        extension="cs",
        printing='Console.WriteLine("here" + NAME);',
        importing="using NAME = System.Int32;",
        top="",
    ),
    Language(
        "Python",
        "py",
        "def NAME(a):",
        "def NAME(a, b):",
        'print("here", NAME)',
        "NAME = a",
        "from os import NAME",
        end="",
        stop="",
        comment="#",
        condition="",
    ),
    Language(
        "Ruby",
        "rb",
        "def NAME(a)",
        "def NAME(a, b)",
        'puts "here", NAME',
        "NAME = a",
        end="end\n",
        stop="",
        comment="#",
        condition="if a",
    ),
    Language(
        "Go",
        "go",
        "func NAME(a int) {",
        "func NAME(a int, b int) {",
        'println("here", NAME)',
        "NAME := a",
        'import NAME "os"',
        "package shop\n",
        stop="",
        condition="if a > 0 {",
    ),
    Language(
        "Rust",
        "rs",
        "fn NAME(a: u8) {",
        "fn NAME(a: u8, b: u8) {",
        'println!("here {}", NAME);',
        "let NAME = a;",
        "use std::fs::NAME;",
        condition="if a > 0 {",
    ),
    Language(
        "Kotlin",
        "kt",
        "fun NAME(a: Int) {",
        "fun NAME(a: Int, b: Int) {",
        'println("here" + NAME)',
        "val NAME = a",
        "import java.util.NAME",
        "package shop\n",
        stop="",
    ),
    Language(
        "Swift",
        "swift",
        "func NAME(_ a: Int) {",
        "func NAME(_ a: Int, _ b: Int) {",
        'print("here", NAME)',
        "let NAME = a",
        stop="",
    ),
    Language(
        "PHP",
        "php",
        "function NAME($a) {",
        "function NAME($a, $b) {",
        'var_dump("here", $NAME);',
        "$NAME = $a;",
        "use Other\\NAME;",
        "<?php\nnamespace Shop;\n",
        condition="if ($a) {",
    ),
    Language("shell", "sh", "NAME() {", "", 'echo "here $NAME"', stop="", comment="#", condition=""),
]
