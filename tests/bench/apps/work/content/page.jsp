<%@ page session="false" contentType="text/html;charset=UTF-8" %><h1>${param.name}</h1>
<% for (int row = 0; row < 10; row++) { %><p>Row <%= row %></p><% } %>
